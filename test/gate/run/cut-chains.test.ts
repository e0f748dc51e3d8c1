import { expect, test } from "bun:test";
import { doubtAboutChains } from "../../../lib/gate/run/cut-chains.ts";
import { traceFlow } from "../../../lib/gate/steps/chains.ts";
import { scratchFiles } from "../../support/scratch.ts";
import { manifest, plan } from "../steps/project.ts";

/** Whether a red step is doubted, given the readers that recognised its log and the make targets that failed. */
function isDoubted(command, files, { tools = [], failedTargets = [], tests } = {}) {
  const manifests = Object.keys(files).filter((path) => path.endsWith("package.json"));
  const flow = traceFlow(plan(command, files).at(-1), { readFile: (path) => files[path], manifests });
  return doubtAboutChains(flow, { tools, tests, other: { failedTargets } }) !== undefined;
}

test.each([
  ["serve & lint && unit", true],
  ["lint && unit || report", true],
  ["for d in a b; do unit $d || exit 1; done", true],
  ["set -e; for d in a b; do unit $d; done", true],
  ["npm test | tee log", true],
  ["run-s test", true],
  ["tox", true],
  ["make generated", true],
  ["serve & unit", false],
  ["unit || exit 1", false],
  ["test -f x && unit", false],
  ["for d in a b; do unit $d; done", false],
  ["run-s one two", false],
])("in the check itself: %p", (command, doubted) => {
  const files = { "package.json": manifest({ test: "lint && unit", one: "lint", two: "unit" }) };
  expect(isDoubted(command, files)).toBe(doubted);
});

test.each([
  ["set -euo pipefail\nlint\nunit", true],
  ["#!/bin/sh -e\nlint\nunit", true],
  ["lint || exit 1\nunit", true],
  ["if ! lint; then exit 1; fi\nunit", true],
  ["die() { exit 1; }\nlint || die\nunit", true],
  ["[ -f a ] || { echo FAIL a; exit 1; }\n[ -f b ] || { echo FAIL b; exit 1; }", true],
  ['"$(dirname "$0")/inner.sh"', true],
  ["run-s one two", true],
  ["lint\nunit", false],
  ["set -e\ncd sub\nunit\necho done", false],
  ["set -e\nlint || status=1\nunit || status=1\nexit $status", false],
  ["set -e\nset +e\nlint\nunit", false],
  ["command -v unit || exit 1\nunit", false],
  ["unit\nstatus=$?\nif [ $status != 0 ]; then exit 1; fi", false],
  ["ci/check.sh", false],
])("in a script file: %p", (script, doubted) => {
  const scripts = manifest({ one: "lint", two: "unit" });
  const files = { "ci/check.sh": script, "ci/inner.sh": "lint && unit", "package.json": scripts };
  expect(isDoubted("ci/check.sh", files)).toBe(doubted);
  expect(isDoubted("bash ci/check.sh", files)).toBe(doubted);
});

test.each([
  ["ruff check\npytest", { tools: ["pytest"] }, false],
  ["ruff check\npytest", { tools: ["ruff"] }, true],
  ["pytest unit\npytest e2e", { tools: ["pytest"], tests: {} }, true],
  ["eslint .\nmocha", { tests: {} }, false],
  ["eslint .\nmocha", { tools: ["eslint"] }, true],
  ["./unit.py\npytest", { tools: [], tests: {} }, true],
  ["go vet ./...\ngo test ./...", { tools: ["go"], tests: {} }, false],
  ["go vet ./...\ngo test ./...", { tools: ["go"] }, true],
])("only the last command's own output clears a chain: %p %j", (script, report, doubted) => {
  expect(isDoubted("sh -e check.sh", { "check.sh": script }, report)).toBe(doubted);
});

test.each([
  ["check:\n\tlint\n\t@unit", ["check"], true],
  ["LINT = lint &&\ncheck:\n\t$(LINT) \\\n\tunit", ["check"], true],
  ["check: lint\n\tunit\nlint: ; lint", ["lint"], true],
  ["check: lint\n\tunit\nlint: ; lint", ["check"], false],
  [".PHONY: check\ncheck: lint unit\nlint:\n\tlint\nunit:\n\tunit", ["lint", "unit"], false],
  ["check:\n\t$(MAKE) inner\ninner:\n\tlint\n\tunit", ["check"], true],
  ["include rules.mk", ["check"], true],
  ["check:\n\t@echo Testing\n\tunit\nother:\n\ta\n\tb", ["check"], false],
])("in a Makefile: %p with %p failed", (Makefile, failedTargets, doubted) => {
  const files = { Makefile, "rules.mk": "check:\n\tlint\n\tunit" };
  expect(isDoubted("make check", files, { failedTargets })).toBe(doubted);
  expect(isDoubted("make", files, { failedTargets })).toBe(doubted);
});

test.each([
  ["npm test --workspaces", true],
  ["pnpm -r test", true],
  ["turbo run test", true],
  ["yarn workspace api test", false],
  ["npm test -w packages/web", false],
  ["pnpm --filter web test", false],
  ["npm run lint --workspaces", false],
  ["yarn workspaces run lint", true],
])("in a workspace: %p", (command, doubted) => {
  const files = {
    "package.json": manifest({}),
    "packages/api/package.json": manifest({ test: "tsc && vitest", lint: "eslint" }, { name: "api" }),
    "packages/web/package.json": manifest({ test: "vitest", lint: "eslint" }, { name: "web" }),
  };
  expect(isDoubted(command, files, { tools: ["tsc", "vitest"], tests: {} })).toBe(doubted);
});

test("a script outside the tree is read too, and one that cannot be found is doubted", () => {
  const folder = scratchFiles({ "chain.sh": "lint && unit", "plain.sh": "unit" });
  expect(isDoubted(`${folder}/chain.sh`, {})).toBe(true);
  expect(isDoubted(`sh ${folder}/plain.sh`, {})).toBe(false);
  expect(isDoubted("sh generated.sh", {})).toBe(true);
});

test("a build tool's wrapper is not a chain", () => {
  expect(isDoubted("./gradlew test", { gradlew: "#!/bin/sh\nset -e\nuname\nexec java" })).toBe(false);
});
