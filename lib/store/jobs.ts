import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../config/setting-table.ts";
import { UserError } from "../errors.ts";
import { isLocked } from "../process/lock.ts";
import { readRecord, writeRecord } from "./files.ts";
import type { Outcome, WorkerReport } from "./result.ts";
import { runFiles } from "./run-files.ts";
import { isUnitName, readUnit, unitFolder, unitLockPath } from "./units.ts";
import type { Workspace } from "./workspace.ts";

/** `held` waits for the user, and `blocked` for a task that did not succeed. */
export type TaskState = "waiting" | "held" | "running" | "succeeded" | "failed" | "rejected" | "cancelled" | "blocked";

/** `job.json`: all that a command needs to know of a job without running it. The plan is kept apart, as it may be large. */
export interface JobRecord {
  name: string;
  gitDir: string;
  createdAt: number;
  /** Each after all that it waits for. */
  tasks: { id: string; unit: string; agent: string; after: string[]; writes: boolean }[];
}

/** `task.json`, beside the task's unit, so that what bars its landing lasts as long as its work does. */
export interface TaskRecord {
  job: string;
  id: string;
  state: Exclude<TaskState, "blocked">;
  /** When it entered that state. */
  since: number;
  outcome?: Outcome;
  summary?: string;
  report?: WorkerReport;
  /** The run of the unit that the state follows from. */
  run?: number;
  /** A writer's change, as `base..head`. */
  change?: string;
  /** The changes that its verdict is about, by unit. */
  judged?: Record<string, string>;
  /** What its next run has to do, beyond going on. */
  orders?: PendingOrders;
  /** Settings that the user gave to this task alone. */
  overrides?: Partial<Settings>;
  /** Since the user last stepped in. */
  repairs: number;
  cost: number;
  landing: LandingTerms;
}

/** What a task's next run is to do. */
export interface PendingOrders {
  prompt?: string;
  fresh?: boolean;
  /** A task that it comes after has run again. */
  isStale?: boolean;
  /** Set its work aside, and begin anew. */
  startsOver?: boolean;
}

export interface LandingTerms {
  /** The units of the writers that it builds on directly. */
  parents: string[];
  /** The units that must approve its change. */
  judges: string[];
  /** The job's checks of the combined tree. */
  mustPass: string[];
  /** The job file says why it has no checks. */
  isExcused: boolean;
}

export interface JobGraph {
  tasks: { id: string; unit: string; agent: string; after: string[]; state: TaskState; summary?: string }[];
}

const DEAD_ENDS: TaskState[] = ["failed", "rejected", "cancelled", "blocked"];

/** This repository's job of that name, if there is one. */
export function readJobRecord(workspace: Workspace, name: string): JobRecord | undefined {
  const job = isUnitName(name) ? readRecord<JobRecord>(jobFile(workspace, name, "job.json")) : undefined;
  return job?.gitDir === workspace.gitDir ? job : undefined;
}

export function saveJobRecord(workspace: Workspace, job: JobRecord): void {
  writeRecord(jobFile(workspace, job.name, "job.json"), job);
}

/** A file or folder that goes when the job is cleaned away. */
export function jobFile(
  workspace: Workspace,
  name: string,
  file: "job.json" | "plan.json" | "context.jsonl" | "research",
): string {
  return join(unitFolder(workspace, name), file);
}

export function readTaskRecord(workspace: Workspace, unit: string): TaskRecord | undefined {
  const task = isUnitName(unit) ? readRecord<TaskRecord>(taskFile(workspace, unit)) : undefined;
  return task && !isTakenFrom(workspace, task.job, unit) ? task : undefined;
}

/** The caller holds the job's lock. */
export function saveTaskRecord(workspace: Workspace, unit: string, task: TaskRecord): void {
  writeRecord(taskFile(workspace, unit), task);
}

export function forgetTaskRecord(workspace: Workspace, unit: string): void {
  rmSync(taskFile(workspace, unit), { force: true });
}

/** A job's tasks as they stand, each after all that it waits for. */
export function readJobGraph(workspace: Workspace, name: string): JobGraph | undefined {
  const job = readJobRecord(workspace, name);
  if (!job) return undefined;
  const isLive = isLocked(unitLockPath(workspace, name));
  const deadEnds = new Set<string>();
  const tasks = job.tasks.map(({ id, unit, agent, after }) => {
    const record = readTaskRecord(workspace, unit);
    const recorded = record?.state === "running" && !isLive ? "cancelled" : (record?.state ?? "waiting");
    const state = recorded === "waiting" && after.some((parent) => deadEnds.has(parent)) ? "blocked" : recorded;
    if (DEAD_ENDS.includes(state)) deadEnds.add(id);
    return { id, unit, agent, after, state, summary: record?.summary } as const;
  });
  return { tasks };
}

/** The job that a name stands for, as its own or as one of its tasks' units. */
export function findJob(workspace: Workspace, name: string): { job: JobRecord; taskId?: string } | undefined {
  const own = readJobRecord(workspace, name);
  if (own) return { job: own };
  // A task that has not begun has no record, but its unit's name starts with the job's.
  const jobs = [...name.matchAll(/-/g)].flatMap(({ index }) => readJobRecord(workspace, name.slice(0, index)) ?? []);
  const found = jobs.map((job) => ({ job, taskId: job.tasks.find(({ unit }) => unit === name)?.id }));
  return found.find(({ job, taskId }) => taskId !== undefined && !isTakenFrom(workspace, job.name, name));
}

/** Those that have run. None if the name is not a job's. */
export function unitsOfJob(workspace: Workspace, name: string): string[] {
  const tasks = readJobRecord(workspace, name)?.tasks.map(({ unit }) => unit);
  const hasRun = (unit: string): boolean =>
    existsSync(runFiles(workspace, unit).folder) && !isTakenFrom(workspace, name, unit);
  return tasks ? [plannerUnit(name), ...tasks].filter(hasRun) : [];
}

/** For a clean-up: a job at rest brings its units along, and a live one keeps them all. */
export function withTasksOfJobs(workspace: Workspace, names: string[]): string[] {
  const all = names.flatMap((name) => {
    const job = readTaskRecord(workspace, name)?.job ?? name;
    const isLive = readJobRecord(workspace, job) && isLocked(unitLockPath(workspace, job));
    return isLive ? [job] : [...unitsOfJob(workspace, name), name];
  });
  return [...new Set(all)];
}

/** With a dot, where the units of tasks have a hyphen. */
export function plannerUnit(job: string): string {
  return `${job}.plan`;
}

export function isTaskOfJob(workspace: Workspace, unit: string): boolean {
  const job = readTaskRecord(workspace, unit)?.job;
  return job !== undefined && existsSync(jobFile(workspace, job, "job.json"));
}

/** Whether a live job has yet to settle this task, so that any result of its unit is not the last. */
export function isDueInJob(workspace: Workspace, unit: string): boolean {
  const { job, taskId } = findJob(workspace, unit) ?? {};
  if (!job || taskId === undefined || !isLocked(unitLockPath(workspace, job.name))) return false;
  return ["waiting", "held", "running"].includes(readTaskRecord(workspace, unit)?.state ?? "waiting");
}

/** Why a name that has no run has none, if it is that of a task. */
export function notBegun(workspace: Workspace, name: string): UserError | undefined {
  const job = findJob(workspace, name)?.job;
  return job && new UserError(`${name} has not started.`, `See what it waits for: gaffer status ${job.name}`);
}

/** Whether it is a job that writes, and all that it wrote is on the base. */
export function hasJobLanded(workspace: Workspace, name: string): boolean {
  const writers = readJobRecord(workspace, name)?.tasks.filter(({ writes }) => writes) ?? [];
  return writers.length > 0 && writers.every(({ unit }) => readUnit(workspace, unit)?.landed);
}

/** Whether the name of one of a job's tasks now belongs to a unit that was launched apart from it. */
export function isTakenFrom(workspace: Workspace, job: string, name: string): boolean {
  const unit = readUnit(workspace, name);
  return unit !== undefined && unit.group !== job;
}

function taskFile(workspace: Workspace, unit: string): string {
  return join(unitFolder(workspace, unit), "task.json");
}
