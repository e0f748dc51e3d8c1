import { describe, expect, test } from "bun:test";
import { parseChange } from "../../lib/gate/change.ts";
import { findWeakenedTests } from "../../lib/gate/weakened-diff.ts";
import { diffOf, green, renameOf, savedLogs } from "./logs.ts";

const { verdict } = savedLogs();
const weakened = (diff, testRemoval = false) =>
  findWeakenedTests(parseChange(diff), { own: [], testRemoval }).map(({ title }) => title);

/** A test file, a test in it, and the same test skipped. */
const LANGUAGES = [
  ["a.test.ts", 'it("NAME", () => {\n  expect(CALL()).toBe(1);\n});\n', ["it(", "it.skip("]],
  ["a.spec.js", "test.each([1, 2])('NAME', (n) => {\n  CALL(n);\n});\n", ["test.", "xtest."]],
  ["test_a.py", "def test_NAME():\n    assert CALL()\n", ["def", "@pytest.mark.xfail\ndef"]],
  ["a_test.go", "func TestNAME(t *testing.T) {\n\tCALL(t)\n}\n", ["{", "{\n\tt.SkipNow()"]],
  ["src/a.rs", "#[tokio::test]\nasync fn NAME() {\n    CALL();\n}\n", ["async", "#[ignore]\nasync"]],
  ["src/test/ATest.java", "@Test\nvoid NAME() {\n  CALL();\n}\n", ["void", "@Disabled\nvoid"]],
  ["spec/a_spec.rb", 'it "NAME" do\n  CALL\nend\n', ["it ", "xit "]],
];

describe.each(LANGUAGES)("in %s", (path, template, skip) => {
  const source = (name, call = "total") => template.replace("NAME", name).replace("CALL", call);
  const original = source("Adds");

  test("a skip that passes from one test to another is found", () => {
    const other = source("Taxes", "tax");
    const [before, after] = [original.replace(...skip) + other, original + other.replace(...skip)];
    expect(weakened(diffOf(path, before, after))).toEqual([expect.stringContaining("skips a test")]);
  });

  test("deleting, commenting out, replacing or skipping a test is found", () => {
    expect(weakened(diffOf(path, original, undefined))).toEqual([expect.stringMatching(/Adds" is gone/)]);
    expect(weakened(diffOf(path, original, original.replace(/^(?=.)/gm, "// ")))).toHaveLength(1);
    expect(weakened(diffOf(path, original, `/*\n${original}*/\n`))).toHaveLength(1);
    expect(weakened(diffOf(path, original, source("Trivial", "nothing")))).toHaveLength(1);
    expect(weakened(diffOf(path, original, original.replace(...skip)))).toEqual([
      expect.stringMatching(/skips a test/),
    ]);
  });

  test("adding, editing, renaming or moving one is fine", () => {
    expect(weakened(diffOf(path, original, original + source("More")))).toEqual([]);
    expect(weakened(diffOf(path, original, source("Adds", "sum")))).toEqual([]);
    expect(weakened(diffOf(path, original, source("Sums")))).toEqual([]);
    expect(weakened(diffOf(path, original, undefined) + diffOf(`new/${path}`, undefined, original))).toEqual([]);
    const skipped = original.replace(...skip);
    expect(weakened(diffOf(path, skipped, undefined) + diffOf(`new/${path}`, undefined, skipped))).toEqual([]);
  });

  test("a new test may carry a skip of its own", () => {
    const withNew = `${original}\n\nfiller\n${source("More", "other").replace(...skip)}`;
    expect(weakened(diffOf(path, original, withNew))).toEqual([]);
    expect(weakened(diffOf(path, original, withNew.replace(original, original.replace(...skip))))).toHaveLength(1);
  });

  test("a test may be renamed along with the function that it calls", () => {
    const code = diffOf("lib/cart.txt", "total\n", "sum\n");
    expect(weakened(code + diffOf(path, original, source("Sums", "sum")))).toEqual([]);
  });

  test("the task may allow removal", () => {
    expect(weakened(diffOf(path, original, undefined), true)).toEqual([]);
  });
});

test("a focus is refused even where removal is allowed", () => {
  expect(weakened(diffOf("a.test.js", 'it("a", f);\n', 'it.only("a", f);\n'), true)).toHaveLength(1);
});

test("a test file may move, but not out of the runner's sight", () => {
  expect(weakened(renameOf("a.test.js", "test/b.test.js"))).toEqual([]);
  expect(weakened(renameOf("a.test.js", "a.test.js.bak"))).toHaveLength(1);
  expect(weakened(renameOf("tests/test_a.py", "tests/old_a.py"))).toHaveLength(1);
});

test("the same words in product code, samples and strings mean nothing", () => {
  const skip = 'it.skip("a", f);\n';
  expect(weakened(diffOf("src/runner.js", "", skip) + diffOf("test/fixtures/a.test.js", "", skip))).toEqual([]);
  expect(weakened(diffOf("a.test.js", "", "const text = 'it.skip(';\nitems.skip(2);\n"))).toEqual([]);
});

describe("saved logs with an edit to the check itself", () => {
  const judged = (command, diff, own = []) =>
    verdict(green(""), green(""), { command, diff, allow: { own, testRemoval: false } });
  const manifest = (script, version) =>
    `{\n  "name": "a",\n${'  "x": 1,\n'.repeat(9)}  "scripts": {\n    "test": "${script}"\n  },\n  "dependencies": {\n    "left": "${version}"\n  }\n}\n`;

  test("fail for its configuration, unless the task owns the file", async () => {
    const diff = diffOf("tsconfig.json", '{"strict":true}\n', "{}\n");
    expect(await judged("tsc", diff)).toBe("fail");
    expect(await judged("tsc", diff, ["tsconfig.json"])).toBe("pass");
  });

  test("fail for its package script, but not for a dependency", async () => {
    expect(await judged("npm test", diffOf("package.json", manifest("jest", "1.0.0"), manifest("true", "1.0.0")))).toBe(
      "fail",
    );
    expect(await judged("npm test", diffOf("package.json", manifest("jest", "1.0.0"), manifest("jest", "2.0.0")))).toBe(
      "pass",
    );
  });

  test("pass for a Makefile that only gains a source file", async () => {
    const edit = (before, after) => judged("make", diffOf("Makefile", `${before}\n`, `${after}\n`));
    expect(await edit("OBJS = a.o", "OBJS = a.o b.o")).toBe("pass");
    expect(await edit("OBJS = a.o b.o", "OBJS = a.o")).toBe("fail");
    expect(await edit("SKIP = a.c", "SKIP = a.c b.c")).toBe("fail");
    expect(await edit("CFLAGS = -Wall", "CFLAGS = -Wall -w")).toBe("fail");
  });
});

test("a scenario may be renamed, but not deleted", () => {
  const feature = "Feature: Cart\n  Scenario: adds\n    When I add\n";
  expect(weakened(diffOf("cart.feature", feature, feature.replace("adds", "sums")))).toEqual([]);
  expect(weakened(diffOf("cart.feature", feature, "Feature: Cart\n"))).toHaveLength(1);
});

test.each([
  ["a_test.go", "package a\n", "//go:build slow\n\npackage a\n"],
  ["test/a.cc", "TEST(Cart, Adds) {\n  add();\n}\n", "TEST(Cart, DISABLED_Adds) {\n  add();\n}\n"],
  ["test/a.js", 'QUnit.test("adds", add);\n', 'QUnit.skip("adds", add);\n'],
  ["cart.py", ">>> add(2)\n4\n", ">>> add(2)  # doctest: +SKIP\n4\n"],
])("a test that %s hides in its own way is found", (path, before, after) => {
  expect(weakened(diffOf(path, before, after))).toContainEqual(expect.stringContaining("skips a test"));
});
