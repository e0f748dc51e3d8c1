import { keyOf } from "../store/files.ts";
import { readUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import type { Fields, TaskFile, TaskFileState } from "./task-file.ts";

/** What follows the spec. pi-task calls a task completed once its spec is ready, so these have fields of their own. */
export const STEPS = ["implement", "guidelines", "land", "finished"] as const;
export type TaskStep = (typeof STEPS)[number];

/** Where a task or an auto run is. */
export interface TaskPosition {
  /** A phase, a step, `spec` for a spec that has not been run, or `auto`. */
  at: string;
  /** Usually a `TaskFileState`. `in_progress` with no live run means that it was killed. */
  state: string;
}

export function positionOf(task: TaskFile): TaskPosition {
  if (task.isAuto) return { at: "auto", state: task.state };
  const step = stepOf(task);
  if (task.phase !== "done") return { at: task.phase, state: unfinished(task.state) };
  if (!step || step === "finished") return { at: step ?? "spec", state: "completed" };
  return { at: step, state: unfinished(task.field("step_state")) };
}

export function stepOf(task: TaskFile): TaskStep | undefined {
  return STEPS.find((step) => step === task.field("step")?.toLowerCase());
}

/** The fields that give a task this state, wherever it is. */
export function stateFields(task: TaskFile, state: TaskFileState, reason?: string): Fields {
  if (task.isAuto || task.phase !== "done") return { state, reason };
  return { state: "completed", step_state: stepOf(task) && state, reason };
}

/** Tells a task from an earlier one with its number, whose file was deleted. */
export function taskKey(task: TaskFile): string {
  return `${task.id}-${keyOf(task.field("created_at")).slice(0, 8)}`;
}

export function unitNameOf(id: string): string {
  return `${id}-work`;
}

/** The unit that implements the task, once there is one. */
export function unitOf(workspace: Workspace, task: TaskFile): Unit | undefined {
  const unit = stepOf(task) && readUnit(workspace, unitNameOf(task.id));
  const isOlder = unit && unit.createdAt < Date.parse(task.field("created_at") ?? "");
  return unit?.gitDir === workspace.gitDir && !isOlder ? unit : undefined;
}

/** Someone may have set a completed task back to an earlier phase or step. */
function unfinished(state: string | undefined): string {
  return state && state !== "completed" ? state : "pending";
}
