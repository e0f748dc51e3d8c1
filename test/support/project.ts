import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { scriptPath } from "../../lib/cli/verbs.ts";
import { bunCommand } from "../../lib/process/bun-command.ts";
import { listProcesses, signalProcess } from "../../lib/process/process-table.ts";
import { isolatedEnvironment } from "../../lib/replay/isolation.ts";
import { startScriptedModel } from "../../lib/replay/model.ts";
import { scratchFolder } from "./scratch.ts";

export { bash, edit, finish, read, write } from "../../lib/replay/model.ts";

// Each test has a new home, and pi starts much sooner with its modules already transpiled.
const TRANSPILER_CACHE = join(tmpdir(), `gaffer-test-cache-${process.getuid()}`);

/** A script that gives the nth request the nth reply. A reply may be a list of calls, or a function of the request. */
export function inOrder(...replies) {
  return async (request) => {
    const next = replies.shift() ?? { status: 400, error: "The script has no more replies." };
    const reply = typeof next === "function" ? await next(request) : next;
    return Array.isArray(reply) ? { calls: reply } : reply;
  };
}

/** A reply that never comes. */
export const silence = () => new Promise(() => {});

/** Waits until `condition` returns something truthy, and returns that. The test's own time limit bounds it. */
export async function until(condition) {
  for (;;) {
    const value = await condition();
    if (value) return value;
    await Bun.sleep(20);
  }
}

/**
 * A scratch repository with one commit, a scratch home, and a scripted model that only this project's pi knows.
 * Use it with `await using`. Set `project.script` at any time.
 */
export async function createProject({
  files = { "a.txt": "one\n" },
  script = inOrder(),
  name = "repo",
  branch = "main",
} = {}) {
  const scratch = scratchFolder();
  const folder = scratch.path;
  const root = join(folder, name);
  const model = startScriptedModel((request) => project.script(request));
  const work = join(folder, "work");
  const env = {
    ...isolatedEnvironment(folder, model.url),
    PI_WORK: work,
    BUN_RUNTIME_TRANSPILER_CACHE_PATH: TRANSPILER_CACHE,
  };
  delete env.FORCE_COLOR;

  const project = {
    folder,
    root,
    work,
    env,
    script,
    requests: model.requests,
    modelUrl: model.url,

    /** Starts `gaffer ...args`. A last argument `{env, cwd, stdin}` sets options. `output()` is what it has printed so far. */
    start(verb, ...args) {
      const options = typeof args.at(-1) === "object" ? args.pop() : {};
      const child = Bun.spawn(bunCommand(scriptPath("gaffer"), verb, ...args), {
        cwd: options.cwd ?? root,
        env: { ...env, ...options.env },
        stdio: [options.stdin === undefined ? "ignore" : Buffer.from(options.stdin), "pipe", "pipe"],
      });
      const texts = { stdout: "", stderr: "" };
      const reading = ["stdout", "stderr"].map(async (stream) => {
        for await (const text of child[stream].pipeThrough(new TextDecoderStream())) texts[stream] += text;
      });
      const done = Promise.all([child.exited, ...reading]).then(([exit]) => ({
        exit,
        ...texts,
        all: texts.stdout + texts.stderr,
      }));
      return { pid: child.pid, kill: (signal) => child.kill(signal), output: () => texts.stdout + texts.stderr, done };
    },

    /** Runs `gaffer ...args` to its end: `{exit, stdout, stderr, all}`. */
    gaffer: (...args) => project.start(...args).done,

    git(...args) {
      const { success, stdout, stderr } = Bun.spawnSync(["git", ...args], { cwd: root, env });
      if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`);
      return stdout.toString().trimEnd();
    },

    /** Writes files in the primary checkout. Those that start with `#!` are executable. */
    write(contents) {
      for (const [path, content] of Object.entries(contents)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
      }
    },

    commit(contents, message = "Change") {
      project.write(contents);
      project.git("add", "--", ...Object.keys(contents));
      project.git("commit", "-q", "-m", message);
      return project.git("rev-parse", "HEAD");
    },

    read: (path) => readFileSync(join(root, path), "utf8"),
    /** A file of a unit's current run, or undefined. */
    runFile(unit, file) {
      const path = join(work, `out-${unit}`, file);
      return existsSync(path) ? readFileSync(path, "utf8") : undefined;
    },
    result: (unit) => JSON.parse(project.runFile(unit, "result.json")),
    events: (unit) => project.runFile(unit, "events.jsonl").trim().split("\n").map(JSON.parse),
    unit: (unit) => JSON.parse(readFileSync(join(work, "units", unit, "unit.json"), "utf8")),
    subjects: (ref = branch) => project.git("log", "--format=%s", ref).split("\n"),

    /** Merges into the settings of this project's pi. */
    configurePi(settings) {
      const path = join(env.PI_CODING_AGENT_DIR, "settings.json");
      writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), ...settings }));
    },

    /** The ids of the living processes that this project's commands started. */
    processes: () =>
      listProcesses("environ")
        .filter(({ words }) => words.includes(`PI_CODING_AGENT_DIR=${env.PI_CODING_AGENT_DIR}`))
        .map(({ pid }) => pid),

    async [Symbol.asyncDispose]() {
      for (const pid of project.processes()) signalProcess(pid, "SIGKILL");
      await model[Symbol.asyncDispose]();
      scratch[Symbol.dispose]();
    },
  };

  mkdirSync(root);
  project.git("init", "-q", "-b", branch);
  project.commit(files, "Start");
  return project;
}
