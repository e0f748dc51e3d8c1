import { existsSync, readFileSync, rmSync } from "node:fs";
import type { Settings } from "../../config/setting-table.ts";
import { loadSettings } from "../../config/settings.ts";
import { UserError } from "../../errors.ts";
import { cleanUnits } from "../../land/clean.ts";
import { forgetTaskRecord, isTakenFrom, jobFile, readJobRecord, readTaskRecord, unitsOfJob } from "../../store/jobs.ts";
import { checkUnitName, listUnits, readUnit } from "../../store/units.ts";
import type { Workspace } from "../../store/workspace.ts";
import { listOf } from "../../text.ts";
import { currentWork } from "../../worktree/unit-worktree.ts";
import { sha256 } from "../formats/pinned-file.ts";
import type { Job } from "../types.ts";
import { copyContext } from "./context.ts";
import { type Plan, savePlan, unitNameIn } from "./plan.ts";
import { findJobStart } from "./trees.ts";

export interface Opening {
  flags: Partial<Settings>;
  /** A pi session file, for the tasks with `inheritContext`. */
  context?: string;
  signal: AbortSignal;
  warn(text: string): void;
}

/** Saves the plan of a new job, in the place of an earlier one that has nothing left to land. The caller holds its lock. */
export async function createPlan(workspace: Workspace, job: Job, opening: Opening): Promise<Plan> {
  const { flags, signal } = opening;
  checkRunnable(workspace, job);
  const settings = loadSettings(workspace.root, flags);
  const start = await findJobStart(workspace, job, settings.base);
  await removeEarlier(workspace, job.name, signal);
  // A task that was held has a record but no unit, so a clean-up leaves it.
  for (const { id } of job.tasks) forgetTaskRecord(workspace, unitNameIn(job, id));
  const context = copyContext(workspace, job, opening);
  const identity = { job, createdAt: Date.now(), fileHash: hashOfFile(job.path) };
  const plan: Plan = { ...identity, settings, flags, start, inStart: [], orderings: {}, context };
  savePlan(workspace, plan);
  return plan;
}

/** Throws unless the job may run, and its names are free. */
export function checkRunnable(workspace: Workspace, job: Job): void {
  const { name, spec } = job;
  if (spec && !spec.hashConfirmed) {
    throw new UserError("A strict spec runs only with its hash.", `Read it, then add: --sha256 ${spec.sha256}`);
  }
  const rename = "Give the job another name with --name.";
  if (readUnit(workspace, name)) throw new UserError(`There is already a unit named ${name}.`, rename);
  if (existsSync(jobFile(workspace, name, "job.json")) && !readJobRecord(workspace, name)) {
    throw new UserError(`Another repository has a job named ${name}.`, rename);
  }
  for (const unit of job.tasks.map(({ id }) => unitNameIn(job, id))) {
    checkUnitName(unit);
    const owner = readTaskRecord(workspace, unit)?.job ?? name;
    if (owner !== name || isTakenFrom(workspace, name, unit) || readJobRecord(workspace, unit)) {
      throw new UserError(`The name ${unit} is taken.`, `${rename} Or free it: gaffer clean ${unit}`);
    }
  }
}

export function hashOfFile(path: string): string {
  return sha256(readFileSync(path));
}

async function removeEarlier(workspace: Workspace, name: string, signal: AbortSignal): Promise<void> {
  const units = listUnits(workspace).filter(({ group }) => group === name);
  const unlanded: string[] = [];
  for (const unit of units.filter(({ landed }) => !landed)) {
    if ((await currentWork(workspace, unit)) !== unit.baseCommit) unlanded.push(unit.name);
  }
  if (unlanded.length > 0) {
    const hint = `Go on with --resume, land it with \`gaffer land ${name}\`, remove it with \`gaffer clean ${name}\`, or use --name.`;
    throw new UserError(`An earlier job named ${name} has work that has not landed: ${listOf(unlanded)}.`, hint);
  }
  const tasks = readJobRecord(workspace, name)?.tasks.map(({ unit }) => unit) ?? [];
  const names = [...new Set([...units.map((unit) => unit.name), ...unitsOfJob(workspace, name)])];
  const cleanings = names.length > 0 ? await cleanUnits(workspace, names, signal) : [];
  for (const cleaning of cleanings) {
    if (cleaning.status !== "removed")
      throw new UserError(`${cleaning.unit} is in the way. ${cleaning.reason}`, cleaning.hint);
  }
  for (const unit of tasks) forgetTaskRecord(workspace, unit);
  rmSync(jobFile(workspace, name, "research"), { recursive: true, force: true });
}
