import type { Settings } from "../../config/setting-table.ts";
import { DEFAULT_SETTINGS } from "../../config/settings.ts";
import type { StartPoint } from "../../driver/start-point.ts";
import { readRecord, writeRecord } from "../../store/files.ts";
import { jobFile, saveJobRecord } from "../../store/jobs.ts";
import type { Workspace } from "../../store/workspace.ts";
import { TaskGraph } from "../graph.ts";
import type { Job, Task } from "../types.ts";

/** `plan.json`: all that a job runs from, so that it can go on without its file. */
export interface Plan {
  job: Job;
  createdAt: number;
  /** Of the job file as it was read. */
  fileHash: string;
  /** gaffer's own, under the job's. */
  settings: Settings;
  /** Those that were given as flags, among which `maxCost` and `timeout` are for the whole job. */
  flags: Partial<Settings>;
  start: StartPoint;
  /** Tasks whose work had landed when `start` was taken. */
  inStart: string[];
  /** By writer, those that it was put after because their changes collided. */
  orderings: Record<string, string[]>;
  /** A copy of the coordinator's pi conversation. */
  context?: string;
}

export function readPlan(workspace: Workspace, name: string): Plan | undefined {
  const plan = readRecord<Plan>(jobFile(workspace, name, "plan.json"));
  return plan && { ...plan, settings: { ...DEFAULT_SETTINGS, ...plan.settings } };
}

export function savePlan(workspace: Workspace, plan: Plan): void {
  const { job, createdAt } = plan;
  const tasks = graphOf(plan).order.map(({ id, agent, after, kind }) => {
    return { id, unit: unitNameIn(job, id), agent, after, writes: kind === "writer" };
  });
  writeRecord(jobFile(workspace, job.name, "plan.json"), plan);
  saveJobRecord(workspace, { name: job.name, gitDir: workspace.gitDir, createdAt, tasks });
}

export function graphOf({ job, orderings }: Plan): TaskGraph {
  const ordered = (task: Task): Task =>
    Object.hasOwn(orderings, task.id) ? { ...task, after: [...task.after, ...(orderings[task.id] ?? [])] } : task;
  return new TaskGraph(job.tasks.map(ordered));
}

export function unitNameIn({ name }: Pick<Job, "name">, id: string): string {
  return `${name}-${id}`;
}

/** The tasks whose work this one gives a verdict on. */
export function subjectsOf({ review, qaOf = [] }: Task): string[] {
  return review?.type === "task" ? [review.id] : qaOf;
}
