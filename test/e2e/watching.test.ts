import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash, createProject, edit, finish, inOrder, silence, until, write } from "../support/project.ts";

test("monitor and tail may start before the runs, and follow several to their ends", async () => {
  const script = ({ task }) =>
    task === "good"
      ? {
          text: "First line\n\u001b]0;title\u0007second \u001b[31mline",
          calls: [write("b", "b"), finish(`Long\n${"x".repeat(300)}`)],
        }
      : { calls: [bash("exit 3"), finish("Cannot.", { status: "blocked" })] };
  await using project = await createProject({ script });
  const [monitor, tail] = ["monitor", "tail"].map((verb) => project.start(verb, "good", "bad"));
  await until(() => monitor.output().includes("bad has not started"));
  await Promise.all(
    ["good", "bad"].map((name) => project.gaffer("launch", name, "-m", name, "--verify", "true", "--detach")),
  );

  const { exit, stdout } = await monitor.done;
  expect(exit).toBe(1);
  expect(stdout).toContain("bad DONE: BLOCKED — Cannot.\n");
  expect(stdout).toContain(`good DONE: VERIFIED — Long ${"x".repeat(154)}…\n`);

  const lines = (await tail.done).stdout.split("\n").map((line) => line.replace(/^\d\d:\d\d:\d\d /, ""));
  expect(lines).toContainValues([
    "good  First line",
    "good  second line",
    "good  → write b",
    "bad   → bash exit 3",
    "bad   ✗ BLOCKED — Cannot.",
  ]);
  expect(lines).toContain("good  ✓ pass: Nothing new is wrong.");
  expect((await project.gaffer("monitor", "good")).exit).toBe(0);
});

test("monitor --any and --timeout return while others run on; status and stop see them", async () => {
  await using project = await createProject({
    script: ({ task }) => (task === "slow" ? silence() : { calls: [edit("a.txt", "one", "two"), finish("Quick.")] }),
  });
  await project.gaffer("launch", "slow", "-m", "slow", "--detach");
  await project.gaffer("launch", "quick", "-m", "quick", "--verify", "true", "--detach");
  expect(await project.gaffer("monitor", "--any")).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining("quick DONE"),
  });
  expect(await project.gaffer("monitor", "slow", "--timeout", "100ms")).toMatchObject({
    exit: 2,
    stdout: "slow WORKING\n",
  });

  expect((await project.gaffer("status")).stdout).toMatch(/slow +WORKING.*\nquick +VERIFIED +1 +1 /);
  const { stdout } = await project.gaffer("status", "quick");
  for (const fact of [
    "Gate: pass",
    "a.txt | 2 +-",
    project.unit("quick").worktree,
    "Next: gaffer land quick",
    "model ",
  ])
    expect(stdout).toContain(fact);
  expect((await project.gaffer("status", "quick", "--diff")).stdout).toContain("-one\n+two\n");
  expect(JSON.parse((await project.gaffer("status", "--json")).stdout)).toMatchObject([
    { name: "slow", live: true },
    { state: "VERIFIED" },
  ]);

  expect((await project.gaffer("stop", "--all")).stdout).toBe("slow CANCELLED\n");
});

test("a driver that lingers after its result is not taken for a new start", async () => {
  await using project = await createProject();
  await project.gaffer("launch", "lingers", "-m", "Fail at once.", "--base", "no-such-branch");
  await using driver = Bun.spawn(["sh", "-c", "read line", "launch", "lingers"], { stdin: "pipe" });
  const progress = { ...JSON.parse(project.runFile("lingers", "run.json")), pid: driver.pid };
  writeFileSync(join(project.work, "out-lingers", "run.json"), JSON.stringify(progress));
  expect(await project.gaffer("monitor", "lingers")).toMatchObject({ exit: 1, stderr: "" });
});

test("a launch that builds on a unit is not taken for a new start of that unit", async () => {
  await using project = await createProject({
    script: ({ task }) => (task === "slow" ? silence() : { calls: [write("b", "b"), finish("Done.")] }),
  });
  await project.gaffer("launch", "a", "-m", "quick", "--verify", "true");
  const stacked = project.start("launch", "b", "-m", "slow", "--base", "a");
  await until(() => project.requests.length === 2);
  expect((await project.gaffer("monitor", "a", "--timeout", "5s")).exit).toBe(0);
  await project.gaffer("stop", "b");
  await stacked.done;
});

test("a worker that waits for the set-up is shown as such", async () => {
  await using project = await createProject({ script: inOrder([write("b", "b")]) });
  await project.gaffer("launch", "u", "-m", "Write b.", "--setup", "sleep 600", "--detach");
  await until(() => project.runFile("u", "events.jsonl").includes("tool_execution_start"));
  await until(async () => (await project.gaffer("status", "u")).stdout.startsWith("WORKING: setup"));
  expect(project.runFile("u", "run.json")).toContain('"tools": 0');
});

test("doctor says when worktrees would get no packages", async () => {
  await using project = await createProject({ files: { "setup.py": "" } });
  expect((await project.gaffer("doctor")).stdout).toMatch(/warning +set-up .*setup = "python3 -m venv/);
  expect((await project.gaffer("doctor", "--setup", "")).stdout).toMatch(/ok +set-up +none/);
});

test("a unit that does not exist is said not to", async () => {
  await using project = await createProject();
  const results = await Promise.all(
    ["monitor", "tail", "status", "stop", "continue"].map((verb) => project.gaffer(verb, "ghost")),
  );
  for (const { exit, all } of results)
    expect([exit, all]).toEqual([1, expect.stringContaining("There is no unit named ghost.")]);
});

test("doctor tries everything without a request, and --init finds the project's checks", async () => {
  const files = {
    "package.json": JSON.stringify({ scripts: { lint: "biome check", test: "vitest run" } }),
    "pnpm-lock.yaml": "",
  };
  await using project = await createProject({ files, script: inOrder() });
  expect((await project.gaffer("doctor")).stdout).toMatch(/warning +gate/);

  const { exit, stdout } = await project.gaffer("doctor", "--init");
  expect(project.read("gaffer.toml")).toContain('verify = ["pnpm run lint && pnpm run test"]');
  expect([exit, stdout]).toEqual([
    0,
    expect.stringMatching(/ok +model +scripted\/cheap[\s\S]*vitest run[\s\S]*pnpm install/),
  ]);
  expect(await project.gaffer("doctor", "--model", "absent")).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/error +model/),
  });
  expect(project.requests).toEqual([]);
});

test("the demo repairs one task and lands three", async () => {
  await using project = await createProject();
  const { exit, stdout } = await project.gaffer("demo");
  expect(exit).toBe(0);
  expect(stdout).toMatch(/scripted[\s\S]*cart +REPAIRING/);
  expect(stdout.match(/LANDED/g)).toHaveLength(3);
});
