import { expect, test } from "bun:test";
import { setupInputs } from "../../lib/worktree/set-up-inputs.ts";
import { createProject } from "../support/project.ts";

const manifest = (scripts) => `\uFEFF${JSON.stringify({ scripts, dependencies: { a: "1" } }, null, 2)}`;

test.each([
  [true, "npm ci", { "package.json": manifest({ test: "node test.js", "install:all": "make" }) }],
  [true, "npm ci", { "package.json": manifest({ prepare: "husky || true", postinstall: "npx prisma generate" }) }],
  [true, "uv sync --locked", { "pyproject.toml": 'build-backend = "hatchling.build"' }],
  [false, "npm ci", { "package.json": manifest({ prepare: 'husky && node "generate.js"' }) }],
  [false, "npm ci", { "packages/a/package.json": manifest({ postinstall: "tsc" }) }],
  [false, "npm ci", { "package-lock.json": '{ "a": "file:../a" }' }],
  [false, "npm ci && make", { "package.json": "{}" }],
  [false, "uv sync --no-editable", { "pyproject.toml": "" }],
  [false, "uv sync --locked", { "pyproject.toml": 'build-backend = "scikit_build_core.build"' }],
])("only manifests count (%p) for `%s` with %j", async (isPlain, setup, files) => {
  await using project = await createProject({ files: { ...files, "source.js": "" } });
  const inputs = await setupInputs(project.root, { setup, setupInputs: [] });
  expect(inputs?.map((entry) => entry.split("\t")[1])).toEqual(isPlain ? Object.keys(files) : undefined);
});
