import { describe, expect, test } from "bun:test";
import { serve } from "../research/loopback.ts";
import { jobOf, specWith, taskProject } from "../spec/model.ts";
import { finish, read, until } from "../support/project.ts";

const PACKAGE = {
  "node_modules/greeter/package.json": '{"name":"greeter","version":"1.2.3","types":"index.d.ts"}',
  "node_modules/greeter/index.d.ts": "/** Says hello. */\nexport declare function greet(name: string): string;\n",
};
const QUESTIONS = `QUESTION: Which encoding?
ANSWER: UTF-8, as in a.txt.
QUESTION: Which language?
RECOMMENDED: English
QUESTION: Who is greeted?`;

test("a request becomes one landed commit in 8 model requests, and leaves no clutter", async () => {
  await using project = await taskProject({}, { "AGENTS.md": "Be kind.\n" });
  project.write({ "notes.md": "Keep it lower case.\n" });
  const { exit, stdout } = await project.gaffer("task", "Create hello.txt as in @notes.md", "--land");

  expect(stdout).toStartWith("OUTCOME: VERIFIED");
  expect(stdout).toContain("Must pass: VERIFY (pass; red on the base)");
  expect(exit).toBe(0);
  expect(project.jobs()).toEqual(["refine", "files", "tooling", "grill", "compose", "critique", "work", "guidelines"]);
  expect(project.result("TASK_0001").usage.turns).toBe(8);
  expect(project.requestsOf("refine")[0].task).toMatch(/Be kind.*Keep it lower case/s);
  const withTools = project.requests.filter(({ tools }) => tools.length > 0);
  expect(withTools.map(({ tools }) => tools.includes("write"))).toEqual([false, true]);

  expect(project.subjects()).toEqual(["task: Create hello.txt (TASK_0001)", "Start"]);
  expect(project.git("show", "--format=", "--name-only")).toBe("hello.txt");
  expect(project.git("status", "--porcelain")).toBe("?? notes.md");
  expect(project.taskFile()).toMatch(/state: completed\nphase: done\n.*verify: PASS.*guidelines: PASS/s);
  const names = JSON.parse((await project.gaffer("status", "--json")).stdout).map(({ name }) => name);
  expect(names).toEqual(["TASK_0001", "TASK_0001-work"]);
  const { cost } = JSON.parse((await project.gaffer("status", "--stats", "--json")).stdout);
  expect(cost).toBeGreaterThan(project.result("TASK_0001-work").usage.cost);
  expect(cost).toBeCloseTo(project.result("TASK_0001").usage.cost, 9);
  expect((await project.gaffer("monitor")).stdout).toBe("");
  expect((await project.gaffer("task", "--list")).stdout).toMatch(/TASK_0001 +landed +finished/);
  expect(project.processes()).toEqual([]);
});

test("the user's own words reach every later worker, though the restatement has lost them", async () => {
  const refine = ["TITLE: Do it\nBACKGROUND: etiquette\nSTATEMENT: Do what was asked."];
  const files = { "package.json": '{"dependencies":{"greeter":"1"}}', "style.md": "Shout.\n" };
  await using project = await taskProject({ refine }, files);
  project.write(PACKAGE);
  const request = "Create hello.txt with greeter, as style.md says, in under 7 words";
  expect((await project.gaffer("task", request, "--setup", "true")).exit).toBe(0);

  const told = (words) => project.requests.filter(({ task }) => task.includes(words)).map(jobOf);
  expect(told(request)).toEqual(["refine", "files", "apis", "background", "grill", "compose", "critique", "work"]);
  expect(told("Shout.")).toContainValues(["files", "compose", "work"]);
});

test("research reads what the request names, and runs what the model claims", async () => {
  const wiki = serve(() => new Response("Greetings end in a full stop."));
  const claims = ["test -f a.txt", "no-such-tool", "echo two >> a.txt", "git stash", "sleep 600"];
  const arrivals = Promise.withResolvers();
  const replies = {
    refine: [`TITLE: Say hello\nBACKGROUND: etiquette\nSTATEMENT: Create hello.txt. See ${wiki.url}/invented`],
    // Only workers that run at the same time get past this.
    files: [() => arrivals.promise.then(() => [finish("a.txt shows the style.")])],
    background: [
      () => {
        arrivals.resolve();
        return [{ tool: "read_url", input: { url: `${wiki.url}/invented` } }];
      },
    ],
    tooling: [claims.map((claim) => `COMMAND: ${claim}`).join("\n")],
  };
  await using project = await taskProject(replies, { "package.json": '{"dependencies":{"greeter":"1"}}' });
  project.write({ ...PACKAGE, "notes.md": `${wiki.url}/inlined\n` });
  const request = `Create hello.txt with greeter, as ${wiki.url}/style and @notes.md say`;
  const flags = ["--spec-only", "--parallel-research", "--check-timeout", "3s", "--setup", "true"];
  const { exit, stdout } = await project.gaffer("task", request, ...flags);

  expect([exit, stdout.split("\n")[0]]).toEqual([0, "OUTCOME: SETTLED-UNVERIFIED"]);
  expect(project.jobs()).not.toContain("work");
  const [apis] = project.requestsOf("apis");
  expect(apis.task).toMatch(/greeter@1\.2\.3.*function greet.*full stop/s);
  expect(apis.tools).toEqual([]);
  expect(project.requestsOf("background")[0].tools).toContainValues([
    "read",
    "search_package",
    "read_url",
    "search_web",
  ]);
  expect(wiki.requests.map(({ url }) => url.pathname)).toEqual(["/style"]);
  expect(project.taskFile()).toMatch(/### Files.*### APIs.*### Background/s);
  expect(project.taskFile().match(/^- `.*/gm)).toEqual([
    "- `test -f a.txt` passes",
    "- `no-such-tool` fails with exit 127 (not verified)",
    "- `echo two >> a.txt` rewrites a.txt (not verified)",
    expect.stringContaining("`git stash` was not run"),
    "- `sleep 600` did not end in 3s (not verified)",
  ]);
  expect(project.read("a.txt")).toBe("one\n");
  expect(project.processes()).toEqual([]);
});

test("a phase that is set back is done again, and --land outranks an earlier --spec-only", async () => {
  await using project = await taskProject({ grill: [{ status: 401, error: "Bad key" }] });
  project.writeTask("research", { "refined prompt": "Create hello.txt." });
  await project.gaffer("task", "--resume", "--spec-only", "--verify", "true");
  project.write({ ".pi-tasks/TASK_0001.md": project.taskFile().replace("phase: grill", "phase: research") });
  await project.gaffer("task", "--resume", "--land");
  expect(project.requestsOf("files")).toHaveLength(2);
  expect(project.read("hello.txt")).toBe("hello\n");
});

describe("questions", () => {
  test("an agent sees them in monitor, the first answer wins, and a stop loses none", async () => {
    await using project = await taskProject({ grill: [QUESTIONS] });
    project.writeTask("grill", { "refined prompt": "Create hello.txt." });
    const started = await project.gaffer("task", "--resume", "--spec-only", "--detach", "--json");
    expect(JSON.parse(started.stdout)).toEqual({ task: "TASK_0001", running: true });
    const monitor = project.start("monitor", "TASK_0001");
    const asked = /QUESTION: Which language\? Recommended: English — gaffer task --answer (\S+)/;
    const [, id] = await until(() => asked.exec(monitor.output()));

    const rivals = ["French", "German"];
    const answers = await Promise.all(rivals.map((text) => project.gaffer("task", "--answer", id, text)));
    expect(answers.map(({ exit }) => exit).sort()).toEqual([0, 1]);
    await until(() => monitor.output().includes("Who is greeted?"));
    expect((await project.gaffer("task", "--answer", "1", "--recommended")).stderr).toContain("no recommended answer");
    await project.gaffer("stop", "TASK_0001");
    expect((await monitor.done).stdout).toContain("DONE: CANCELLED");
    expect(project.taskFile()).toContain("state: cancelled\nphase: grill");

    const resumed = project.start("task", "--resume");
    await until(() => resumed.output().includes("Who is greeted?"));
    await project.gaffer("task", "--answer", "TASK_0001", "--skip");
    expect((await resumed.done).exit).toBe(0);
    expect(project.jobs()).toEqual(["grill", "compose", "critique"]);
    const winner = rivals[answers.findIndex(({ exit }) => exit === 0)];
    expect(project.taskFile()).toContain(`A2: ${winner} (answered by user)`);
    expect(project.requestsOf("compose")[0].task).toMatch(
      new RegExp(`A1: UTF-8.*language\\?\nA2: ${winner}.*A3: Skipped`, "s"),
    );
  });

  test("at a terminal, Enter takes the recommendation, and what was typed before it answers nothing", async () => {
    const typeAhead = () => {
      child.terminal.write("ls\n\nhalf a line");
      return QUESTIONS;
    };
    await using project = await taskProject({ grill: [typeAhead] });
    project.writeTask("grill", { "refined prompt": "Create hello.txt." });
    const { child, screen } = project.atTerminal("task", "--resume", "--spec-only");
    await until(() => screen().includes("Enter takes"));
    child.terminal.write("\n");
    await until(() => screen().includes("Type an answer; /skip"));
    child.terminal.write("The world\n");
    expect(await child.exited).toBe(0);
    expect(project.taskFile()).toMatch(/A2: English \(answered by user\).*A3: The world \(answered by user\)/s);
  });

  test("--yolo stamps each recommendation, and skips a question that has none", async () => {
    await using project = await taskProject({ grill: [QUESTIONS] });
    project.writeTask("grill", { "refined prompt": "Create hello.txt." });
    expect((await project.gaffer("task", "--resume", "1", "--spec-only", "--yolo")).exit).toBe(0);
    expect(project.taskFile().match(/^A\d.*/gm)).toEqual([
      "A1: UTF-8, as in a.txt. (answered by context)",
      "A2: English (answered by yolo)",
      "A3: Skipped; choose the simplest reading. (answered by yolo)",
    ]);
  });
});

describe("faults", () => {
  test("a malformed spec is retried three times with a sharper hint, and then the task can be resumed", async () => {
    const compose = ["GOAL\nx\nCONSTRAINTS\nACCEPTANCE\ny", specWith("echo done"), specWith("git push"), "No."];
    await using project = await taskProject({ compose, critique: ["PROBLEM: Any case will do."] });
    project.writeTask("compose", { "refined prompt": "Create hello.txt." });
    const { exit, stdout } = await project.gaffer("task", "--resume", "--spec-only");

    expect([exit, stdout]).toEqual([1, expect.stringContaining("gaffer task --resume TASK_0001")]);
    expect(project.taskFile()).toMatch(
      /state: failed\nphase: compose.*reason: compose_invalid.*no_verify_block, attempt 1/s,
    );
    const prompts = project.requestsOf("compose").map(({ task }) => task);
    expect(prompts).toHaveLength(4);
    expect(prompts[1]).toMatch(/<rejected>.*no VERIFY block/s);
    expect(prompts[3]).toMatch(/no VERIFY block.*checks nothing.*may not run.*Keep exactly/s);

    compose.push(specWith("grep -q hello hello.txt"), specWith("grep -qi hello hello.txt"));
    expect((await project.gaffer("task", "--resume")).exit).toBe(0);
    expect(project.requestsOf("critique")[0].task).toContain("Before any work, VERIFY fails with exit 2");
    expect(project.requestsOf("compose").at(-1).task).toContain("Any case will do.");
    expect(project.taskFile()).toMatch(/grep -qi.*critique: REWRITTEN/s);
    expect(project.taskFile()).not.toContain("reason:");
  });

  test("loops, leaked calls and dropped connections are told apart; a wrong key is not retried", async () => {
    const times = (count, reply) => Array(count).fill(reply);
    const files = [
      ...times(6, [read("a.txt")]),
      ...times(3, "<tool_call>read</tool_call>"),
      ...times(4, { status: 503, error: "overloaded" }),
      { status: 401, error: "Bad API key" },
    ];
    await using project = await taskProject({ files });
    project.configurePi({ retry: { baseDelayMs: 1 } });
    project.writeTask("research", { "refined prompt": "Create hello.txt." });
    const { exit, stdout } = await project.gaffer("task", "--resume");

    expect([exit, stdout]).toEqual([1, expect.stringContaining("Bad API key")]);
    const classes = [...project.taskFile().matchAll(/files: (\w+), attempt/g)].map(([, name]) => name);
    expect(classes).toEqual(["loop_detected", "leaked_tool_call", "model_unreachable"]);
    expect(project.requests.at(-1).task).toMatch(/round in circles.*call as text/s);
  });

  test("--detach reports a model that pi does not know", async () => {
    await using project = await taskProject();
    const { exit, stdout } = await project.gaffer("task", "Create hello.txt", "--model", "no/such", "--detach");
    expect([exit, stdout]).toEqual([1, expect.stringContaining("no model no/such")]);
  });

  test.each([
    [[], "There is no request"],
    [["x", "--unattended"], "--unattended needs --resume"],
    [["x", "--rounds", "many"], "--rounds cannot be"],
    [["--resume"], "no unfinished task"],
    [["--resume", "9"], "There is no task TASK_0009"],
    [["--answer", "1", "yes"], "TASK_0001 has no open question"],
  ])("%j is refused, and makes no task", async (args, message) => {
    await using project = await taskProject();
    const { exit, stderr } = await project.gaffer("task", ...args);
    expect([exit, stderr]).toEqual([1, expect.stringContaining(message)]);
    expect(() => project.taskFile()).toThrow("ENOENT");
  });
});
