import { expect } from "bun:test";
import { existsSync, readFileSync, rmSync, statfsSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scriptPath } from "../../lib/cli/verbs.ts";
import { bunCommand } from "../../lib/process/bun-command.ts";
import { signalProcess } from "../../lib/process/process-table.ts";
import { bash, finish } from "../support/project.ts";
import { scratchFolder } from "../support/scratch.ts";
import { landingProject, VERIFY } from "./project.ts";

const PAGE = 4096;
const SETTLING_MS = 30_000;
/** Several pages, so that a full disk can tear it. */
const TEXT = "line\n".repeat(3000);

/** Each prepares a command to interrupt, and says which units, each with a file of its name, must land in the end. */
const SCENARIOS = {
  async launch(_project, name) {
    return { args: ["launch", name, "-m", `Do ${name}`, ...VERIFY, "--land"], units: [name] };
  },
  async continue(project, name) {
    await project.verified(name, { [`${name}.first`]: "1\n" });
    project.commitAside(`${name}.theirs`);
    const args = ["continue", name, "-m", "Go on", "--rebase"];
    return { args, units: [name], kept: [`${name}.first`, `${name}.theirs`], after: ["land", name] };
  },
  async land(project, name) {
    const units = [`${name}-a`, `${name}-b`];
    await project.verified(units[0], { [units[0]]: TEXT, "a.txt": TEXT + name });
    await project.verified(units[1], { [units[1]]: TEXT });
    return { args: ["land", ...units], units };
  },
};

export const VERBS = Object.keys(SCENARIOS);

/** Numbers in [0, 1) that follow from the seed. */
export function seeded(seed) {
  let count = 0;
  return () => Bun.hash.xxHash32(String(count++), seed) / 2 ** 32;
}

/** A project, with uncommitted work of the user's in it, whose commands can be interrupted. It lies in `parent`. */
export async function crashProject(parent = tmpdir()) {
  // What the test must know is kept off the project's disk, which may be full.
  const { path: notes, [Symbol.dispose]: removeNotes } = scratchFolder();
  const project = await inFolder(parent, landingProject);
  writeFileSync(join(notes, "check-runs"), "");
  symlinkSync(join(notes, "check-runs"), join(project.env.HOME, "check-runs"));
  project.makeMess();
  project.commitAside = (path) => {
    project.write({ [path]: "1\n" });
    project.git("add", path);
    project.git("commit", "-qm", "Theirs", path);
  };
  let rounds = 0;

  return {
    project,
    /** Runs one command under `disturb`, holds gaffer to its promises, and returns what `disturb` did. */
    async round(verb, disturb) {
      const name = `${verb}${rounds++}`;
      project.script = worker(name, join(notes, name));
      const job = await SCENARIOS[verb](project, name);
      const before = survey(project);
      await using disturbance = new AsyncDisposableStack();
      const result = await disturb(project, job.args, disturbance);
      await expectNoHarm(project, before);
      await disturbance.disposeAsync();
      await expectRecovery(project, before, job);
      return result;
    },
    async [Symbol.asyncDispose]() {
      await project[Symbol.asyncDispose]();
      removeNotes();
    },
  };
}

/** Sends SIGKILL to the command, or to its whole process group, unless it ends first. */
export function killAfter(ms, wholeGroup = false) {
  return async ({ root, env }, args) => {
    const startedAt = performance.now();
    const stdio = ["ignore", "ignore", "ignore"];
    const child = Bun.spawn(bunCommand(scriptPath("gaffer"), ...args), { cwd: root, env, stdio, detached: true });
    const timer = setTimeout(() => signalProcess(wholeGroup ? -child.pid : child.pid, "SIGKILL"), ms);
    await child.exited;
    clearTimeout(timer);
    return { interrupted: child.signalCode === "SIGKILL", ms: performance.now() - startedAt };
  };
}

/** Runs the command with only so many pages free on the project's disk. */
export function fillDiskBut(pages) {
  return async (project, args, disturbance) => {
    const ballast = join(project.folder, "ballast");
    const { bavail, bsize } = statfsSync(project.folder);
    writeFileSync(ballast, Buffer.alloc(bavail * bsize - pages * PAGE));
    disturbance.defer(() => rmSync(ballast));
    const { exit, all } = await project.gaffer(...args);
    return { interrupted: exit !== 0, output: all };
  };
}

/** Kills the verb `count` times, at random points of the time that it takes. */
export async function killRepeatedly(crashes, verb, count, random) {
  let { ms: span } = await crashes.round(verb, killAfter(10 * SETTLING_MS));
  for (let kills = 0; kills < count; ) {
    const { interrupted, ms } = await crashes.round(verb, killAfter(random() * span, random() < 0.5));
    if (interrupted) kills++;
    span = interrupted ? span * 1.03 : ms * 1.1;
  }
}

/** A small disk of its own, or undefined where mounting is not allowed. */
export function mountSmallDisk() {
  const { path, [Symbol.dispose]: removeFolder } = scratchFolder();
  const run = (...command) => Bun.which(command[0]) && Bun.spawnSync(command).success;
  const isMounted = run("mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", path);
  const remove = () => {
    if (isMounted) run("umount", "-l", path);
    removeFolder();
  };
  return isMounted ? { path, [Symbol.dispose]: remove } : void remove();
}

/** It writes its file once only, so that an edit that gets lost stays lost. It also leaves a process behind. */
function worker(name, doneMark) {
  const edit = `yes line | head -n 3000 > ${name} && touch ${doneMark}; set -m; sleep 600 > /dev/null 2>&1 &`;
  let tries = 0;
  return () => {
    if (existsSync(doneMark)) return { calls: [finish("Done", { commitMessage: `Do ${name}` })] };
    return ++tries % 3 === 0 ? { status: 400, error: "The edit keeps failing." } : { calls: [bash(edit)] };
  };
}

function survey(project) {
  const index = readFileSync(join(project.root, ".git/index"));
  return { tip: project.git("rev-parse", "main"), work: project.usersWork(), index: Bun.hash(index) };
}

async function expectNoHarm(project, before) {
  const deadline = Date.now() + SETTLING_MS;
  // A process shows no environment in the middle of an exec, so one empty look proves nothing.
  for (let emptyLooks = 0; emptyLooks < 2 && Date.now() < deadline; await Bun.sleep(20)) {
    emptyLooks = project.processes().length === 0 ? emptyLooks + 1 : 0;
  }
  expect(project.processes()).toEqual([]);

  const now = survey(project);
  expect(now.work).toEqual(before.work);
  if (now.tip === before.tip) expect(now.index).toBe(before.index);
  else expect(project.hasPassed()).toBe(true);
  expect(project.git("fsck", "--no-dangling", "--no-progress")).toBe("");
  const locks = [...new Bun.Glob("**/*.lock").scanSync(join(project.root, ".git"))];
  expect(locks.filter((path) => !path.startsWith("worktrees/"))).toEqual([]);
}

async function expectRecovery(project, before, { args, units, kept = [], after }) {
  for (const command of after ? [args, after] : [args]) {
    const { exit, all } = await project.gaffer(...command);
    expect(exit, `gaffer ${command.join(" ")}\n${all}`).toBe(0);
  }
  await expectNoHarm(project, before);
  expect(project.subjects(`${before.tip}..main`).reverse()).toEqual(units.map((name) => `Do ${name}`));
  for (const name of units) expect(project.read(name) === TEXT, `${name} holds the edit`).toBe(true);
  for (const path of kept) expect(project.read(path)).toBe("1\n");
  expect(project.git("for-each-ref", "--format=%(refname)", "refs/heads")).toBe("refs/heads/main");
}

async function inFolder(parent, create) {
  const usual = tmpdir();
  process.env.TMPDIR = parent;
  const creating = create();
  process.env.TMPDIR = usual;
  return creating;
}
