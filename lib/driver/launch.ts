import { rmSync } from "node:fs";
import type { Edit } from "../config/edits.ts";
import type { Settings } from "../config/setting-table.ts";
import { hasChecks, settingsFromVariables } from "../config/settings.ts";
import { UserError } from "../errors.ts";
import { checkGitVersion, tryGit } from "../git/git.ts";
import { treeOf } from "../git/refs.ts";
import type { Conclusion, RunResult } from "../store/result.ts";
import type { Run } from "../store/run.ts";
import { sessionsFolder } from "../store/sessions.ts";
import { lockUnlessLive } from "../store/unit-lock.ts";
import { forgetUnit, type Profile, readUnit, requireUnit, saveUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { currentWork, retireUnit } from "../worktree/unit-worktree.ts";
import { resumeUnit } from "./continue.ts";
import { launchKey, planRelaunch } from "./relaunch.ts";
import { performOrders, type RunOptions, stillRunning, withRun } from "./run-unit.ts";
import { findStartPoint, type StartPoint } from "./start-point.ts";

export interface Launch {
  name: string;
  task: string;
  settings: Settings;
  /** Of the branch. */
  prefix?: string;
  profile?: Profile;
  /** Applied without a model. A worker is called only if one does not apply, or the gate fails. */
  edits?: Edit[];
  /** Instead of what `settings.base` names. */
  start?: StartPoint;
  group?: string;
  /** Take the place of an earlier unit of this name, whose work is salvaged. */
  replaces?: boolean;
  /** The message that it lands with, instead of the worker's. */
  message?: string;
}

/** Creates a unit and runs it to its outcome. It throws only if the name is taken; all else is an outcome. */
export async function launchUnit(workspace: Workspace, launch: Launch, options: RunOptions = {}): Promise<RunResult> {
  const { name } = launch;
  using lock = await lockUnlessLive(workspace, name, options.signal);
  if (!lock) throw stillRunning(name);
  const earlier = readUnit(workspace, name) && requireUnit(workspace, name);
  if (earlier) {
    if (planRelaunch(workspace, earlier, launch, Boolean(options.land)) === "resume") {
      return await resumeUnit(workspace, { ...earlier, settings: launch.settings }, lock, {}, options);
    }
    await removeUnit(workspace, earlier);
  }
  return await withRun(workspace, name, lock, options, (run) => createAndRun(workspace, run, launch, options));
}

async function createAndRun(workspace: Workspace, run: Run, launch: Launch, options: RunOptions): Promise<Conclusion> {
  const { name, task, settings, prefix = "fix", profile = { role: "writer" }, edits, group, message } = launch;
  const branch = `${prefix}/pi-${name}`;
  const [start] = await Promise.all([
    launch.start ?? findStartPoint(workspace, settings.base),
    checkGitVersion(),
    profile.role === "writer" && checkBranchIsFree(workspace.root, branch),
    // Loaded while git answers.
    !options.perform && import("./shift.ts"),
  ]);
  const owed = edits ? { edits } : { prompt: "" };
  const variables = settingsFromVariables(process.env);
  const identity = {
    name,
    gitDir: workspace.gitDir,
    createdAt: Date.now(),
    group,
    branch,
    launchKey: launchKey(launch),
  };
  const unit: Unit = { ...identity, task, profile, settings, variables, message, owed, ...start };
  saveUnit(workspace, unit);
  if (profile.role === "writer" && !hasChecks(settings) && !group) {
    run.warn("There is no gate, so nothing checks this work. Give --verify, or run: gaffer doctor --init");
  }

  const conclusion = await performOrders(workspace, run, unit, owed, options);
  const neverBegan = conclusion.outcome === "ERROR" && run.usage.tools === 0 && !unit.queue?.job;
  if (!neverBegan || (await hasWork(workspace, unit))) return conclusion;
  await removeUnit(workspace, unit);
  const hint = conclusion.hint?.includes("gaffer continue") ? "When that is mended, launch it again." : conclusion.hint;
  return { ...conclusion, hint, commit: undefined };
}

async function checkBranchIsFree(root: string, branch: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  // A branch named like one of the folders above it is in the way as well.
  const ancestors = branch.split("/").map((_, index, parts) => `refs/heads/${parts.slice(0, index + 1).join("/")}`);
  const [format, existing] = await Promise.all([
    tryGit(root, ["check-ref-format", ref]),
    tryGit(root, ["for-each-ref", "--format=%(refname)", ...ancestors]),
  ]);
  if (format.exit !== 0 || branch.startsWith("-"))
    throw new UserError(`${branch} is not a valid branch name.`, "Use a plain prefix, such as feat.");
  const obstacle = existing.stdout
    .split("\n")
    .find((other) => ancestors.includes(other) || other.startsWith(`${ref}/`));
  if (!obstacle) return;
  const hint = `Use another unit name or prefix, as in: gaffer launch <unit> work`;
  throw new UserError(`The branch ${obstacle.replace("refs/heads/", "")} exists, so ${branch} cannot be made.`, hint);
}

async function hasWork(workspace: Workspace, unit: Unit): Promise<boolean> {
  const work = await currentWork(workspace, unit);
  return (await treeOf(workspace.root, work)) !== (await treeOf(workspace.root, unit.baseCommit));
}

async function removeUnit(workspace: Workspace, unit: Unit): Promise<void> {
  await retireUnit(workspace, unit);
  rmSync(sessionsFolder(workspace, unit.name), { recursive: true, force: true });
  forgetUnit(workspace, unit.name);
}
