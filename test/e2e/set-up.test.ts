import { expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash, createProject, edit, finish, inOrder, write } from "../support/project.ts";

const CHANGE = [edit("a.txt", "one", "two"), finish("Changed it.")];

const launchEdits = (project, name, files, ...flags) => {
  const path = join(project.folder, `${name}.json`);
  writeFileSync(path, JSON.stringify(Object.entries(files).map(([file, content]) => ({ path: file, content }))));
  return project.gaffer("launch", name, "--edits", path, ...flags);
};

test.each(["master", "trunk"])("only %s, no remote and an awkward path work unconfigured", async (branch) => {
  await using project = await createProject({
    branch,
    name: `Zoë's "new" repo`,
    files: { "a.txt": "one\n", "sub/b": "" },
    script: inOrder(CHANGE),
  });
  const options = { cwd: join(project.root, "sub"), env: { PI_WORK: "" } };
  const { exit } = await project.gaffer("launch", "u", "-m", "Change it.", "--verify", "true", "--land", options);
  expect([exit, project.read("a.txt"), project.subjects(branch).length]).toEqual([0, "two\n", 2]);
});

test("16 launches at once all start, make no stray branch or config, and share one baseline", async () => {
  await using project = await createProject({ script: ({ task }) => ({ calls: [write(task, "x"), finish("Done.")] }) });
  project.git("config", "branch.autoSetupMerge", "always");
  const config = project.read(".git/config");
  const log = join(project.folder, "checks");
  const names = Array.from({ length: 16 }, (_, index) => `u${index}`);
  const launches = await Promise.all(
    names.map((name) => project.gaffer("launch", name, "-m", name, "--verify", `echo $(ls) >> ${log}`)),
  );

  expect(launches.filter(({ exit }) => exit !== 0)).toEqual([]);
  expect(project.git("branch", "--format=%(refname:short)").split("\n").sort()).toEqual(
    [...names.map((name) => `fix/pi-${name}`), "main"].sort(),
  );
  expect(project.read(".git/config")).toBe(config);
  expect(readFileSync(log, "utf8").trim().split("\n").sort()).toEqual(
    ["a.txt", ...names.map((name) => `a.txt ${name}`)].sort(),
  );
});

test("an ignored file, an install and a submodule are there for the worker, the baseline and the landing", async () => {
  await using library = await createProject({ files: { "lib.txt": "lib\n" } });
  const files = { "a.txt": "one\n", ".gitignore": ".env\nsecret\n", ".worktreeinclude": "\uFEFF.env\r\n" };
  const check = "cat .env installed vendor/lib.txt && test ! -e secret";
  await using project = await createProject({
    files,
    script: inOrder([bash(check)], [write(".gitignore", ""), ...CHANGE]),
  });
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "vendor");
  project.git("commit", "-qm", "Add the library");
  project.write({ ".env": "env\n", secret: "x" });
  const config = project.read(".git/config");

  await project.gaffer("launch", "u", "-m", "Change it.", "--must-pass", check, "--setup", "echo install > installed");
  expect(project.requests[1].news).toContain("env\ninstall\nlib");
  expect(project.result("u").gate.checks).toMatchObject([{ verdict: "pass", redOnBase: false }]);

  project.commit({ "b.txt": "b" });
  expect((await project.gaffer("land", "u")).exit).toBe(0);
  expect(project.git("show", "--name-only", "--format=")).toBe(".gitignore\na.txt");
  expect(project.read(".git/config")).toBe(config);
});

test("a set-up's products are reused until a check touches them or its inputs change", async () => {
  await using project = await createProject({ files: { "deps.txt": "1", ".gitignore": "deps/\n" } });
  const log = join(project.folder, "installs");
  const setup = ["--setup", `mkdir deps && cp deps.txt deps/v && printf . >> ${log}`, "--setup-input", "deps.txt"];
  const installs = () => readFileSync(log, "utf8").length;
  const run = async (name, files, check) =>
    expect((await launchEdits(project, name, files, ...setup, "--must-pass", check, "--land")).all).toContain("Landed");

  await run("first", { a: "" }, "cmp deps.txt deps/v");
  const cold = installs();
  await run("warm", { b: "" }, "cmp deps.txt deps/v");
  expect(installs()).toBe(cold);

  await run("spoiler", { c: "" }, "cmp deps.txt deps/v && printf 9 > deps/v && touch -t 200001010000 deps/v");
  for (const name of ["after", "later"]) await run(name, { [name]: "" }, "cmp deps.txt deps/v");
  await run("upgrade", { "deps.txt": "2" }, "cmp deps.txt deps/v");
});

test("a set-up that fails, or rewrites the source, is an error", async () => {
  await using project = await createProject();
  expect((await launchEdits(project, "u", { b: "" }, "--setup", "echo no network; exit 7")).stdout).toMatch(
    /ERROR[\s\S]*exit 7: no network/,
  );
  expect((await launchEdits(project, "u", { b: "" }, "--setup", "echo x > a.txt")).stdout).toContain(
    "changed tracked files: a.txt",
  );
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("git's variables from a hook have no effect", async () => {
  await using other = await createProject();
  await using project = await createProject({ script: inOrder([bash("git rev-parse --show-toplevel")], CHANGE) });
  const env = {
    GIT_DIR: join(other.root, ".git"),
    GIT_INDEX_FILE: join(other.root, ".git/index"),
    GIT_WORK_TREE: other.root,
  };
  await project.gaffer("launch", "u", "-m", "Change it.", "--must-pass", "git grep -q two", "--land", { env });
  expect(project.requests[1].news).toStartWith(project.env.HOME);
  expect([project.read("a.txt"), other.git("status", "--short"), other.git("for-each-ref").split("\n").length]).toEqual(
    ["two\n", "", 1],
  );
});

test("the repository's .env and bunfig.toml reach neither gaffer nor pi", async () => {
  await using project = await createProject({ script: inOrder([bash("echo [$FROM_DOTENV]")], CHANGE) });
  const mark = join(project.folder, "preloaded");
  project.commit({
    ".env": "FROM_DOTENV=1\nPI_MODEL=absent\n",
    "bunfig.toml": 'preload = ["./preload.ts"]\n',
    "preload.ts": `await Bun.write(${JSON.stringify(mark)}, "");`,
  });
  const script = join(import.meta.dir, "../../scripts/launch.ts");
  await Bun.spawn([script, "u", "-m", "Change it.", "--detach"], {
    cwd: project.root,
    env: project.env,
    stdout: "ignore",
    stderr: "ignore",
  }).exited;
  expect((await project.gaffer("monitor", "u")).exit).toBe(0);
  expect([project.requests[1].news.trim(), existsSync(mark)]).toEqual(["[]", false]);
});

test("read-only folders that a check leaves do not spoil the next", async () => {
  await using project = await createProject({ files: { ".gitignore": "kept/\n" } });
  const check =
    'for at in . "$TMPDIR"; do mkdir "$at/kept" && touch "$at/kept/file" && chmod 555 "$at/kept" || exit; done';
  for (const name of ["u", "v"])
    expect((await launchEdits(project, name, { [name]: "" }, "--must-pass", check, "--land")).exit).toBe(0);
});

test("the run's clock reaches a checkout that hangs", async () => {
  await using project = await createProject({ files: { ".gitattributes": "*.txt filter=slow\n", "a.txt": "one\n" } });
  project.git("config", "filter.slow.smudge", "sleep 600");
  expect((await launchEdits(project, "u", { b: "" }, "--timeout", "2s")).exit).toBe(2);
});

test("an install whose hook reads the source is made anew for each change", async () => {
  const manifest = { scripts: { postinstall: "mkdir -p node_modules && cp schema node_modules/generated" } };
  const files = { "package.json": JSON.stringify(manifest), schema: "good", ".gitignore": "node_modules\n" };
  await using project = await createProject({ files });
  const flags = ["--setup", "bun install", "--must-pass", "grep good node_modules/generated"];
  expect((await launchEdits(project, "harmless", { other: "" }, ...flags, "--land")).exit).toBe(0);
  project.git("checkout", "-qb", "change");
  project.commit({ schema: "broken" });
  expect((await project.gaffer("verify", "--base", "main", ...flags)).exit).toBe(4);
});

test.each([
  ["an included file", "echo made >> .env", "grep made .env"],
  ["a submodule", "echo made > vendor/deps", "grep made vendor/deps"],
  ["its products", 'echo "$FLAVOR" > deps/flavor', 'test "$(cat deps/flavor)" = "$FLAVOR"'],
])("what a set-up writes in %s is never missing or stale", async (_, command, check) => {
  const files = { lock: "", ".gitignore": ".env\ndeps\n", ".worktreeinclude": ".env" };
  await using project = await createProject({ files });
  if (command.includes("vendor")) {
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", project.root, "vendor");
    project.git("commit", "-qm", "Add a submodule");
  }
  project.write({ ".env": "env\n" });
  const setup = ["--setup", `mkdir deps && ${command}`, "--setup-input", "lock", "--pass-env", "FLAVOR"];
  for (const name of ["one", "two"]) {
    const options = { env: { FLAVOR: command.includes("FLAVOR") ? name : "" } };
    expect((await launchEdits(project, name, { [name]: "" }, ...setup, "--must-pass", check, options)).exit).toBe(0);
  }
});
