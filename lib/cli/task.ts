import { UserError } from "../errors.ts";
import { findUrls } from "../research/mentions.ts";
import type { TaskOptions } from "../spec/assignment.ts";
import { runAuto } from "../spec/auto.ts";
import { inlineFiles } from "../spec/inline-files.ts";
import { listTaskOverviews, resumable } from "../spec/overview.ts";
import { runTask } from "../spec/pipeline.ts";
import { createAutoTask, createTask, parseTaskId, readTask } from "../spec/task-folder.ts";
import { exitCodeOf, renderResult } from "../store/result.ts";
import type { TaskOrders } from "../store/task-orders.ts";
import type { Workspace } from "../store/workspace.ts";
import { counted, plain } from "../text.ts";
import { announceStart } from "./detach.ts";
import { narrate, print, printJson, warn } from "./output.ts";
import { showProgress } from "./progress.ts";
import { askAtTerminal } from "./questions.ts";
import { cancelOnSignals } from "./signals.ts";
import { formatCost } from "./status.ts";
import { ageOf } from "./task-list.ts";

export interface Attendance {
  orders: Partial<TaskOrders>;
  json?: boolean;
  unattended?: boolean;
}

/** Starts a task, or an auto run, and returns the exit code. */
export function startTask(
  workspace: Workspace,
  request: string,
  isAuto: boolean,
  attendance: Attendance,
): Promise<number> {
  const { text, skipped } = inlineFiles(request, process.cwd());
  for (const name of skipped) warn(`@${name} is not a file, so it stays as text.`);
  const { id } = (isAuto ? createAutoTask : createTask)(workspace.root, text);
  const orders = { ...attendance.orders, userUrls: findUrls(request) };
  return attendTask(workspace, id, { ...attendance, orders }, cancelOnSignals());
}

/** Resumes the given task or the last unfinished one; unattended, all that were in flight and only those. */
export async function resumeTasks(
  workspace: Workspace,
  given: string | undefined,
  attendance: Attendance,
): Promise<number> {
  const id = given && readTask(workspace.root, parseTaskId(given)).id;
  const all = await listTaskOverviews(workspace);
  const candidates = id ? all.filter((task) => task.id === id) : resumable(all);
  const chosen = attendance.unattended
    ? candidates.filter(({ state, live }) => state === "in_progress" && !live).toReversed()
    : candidates.slice(0, 1);
  if (chosen.length === 0 && !attendance.unattended) {
    throw new UserError(
      "There is no unfinished task to resume.",
      "To run a finished spec, give its id. See: gaffer task --list",
    );
  }
  if (chosen.length === 0) narrate(id ? `${id} was not in flight.` : "Nothing was in flight.");

  const signal = cancelOnSignals();
  let exitCode = 0;
  for (const task of chosen) {
    if (signal.aborted) break;
    const place = task.at === "auto" ? "" : ` at ${task.at}`;
    if (!task.live) narrate(`Resuming ${task.id}${place}; it last wrote ${ageOf(task)}.`);
    const code = await attendTask(workspace, task.id, attendance, signal);
    exitCode ||= code;
  }
  return exitCode;
}

async function attendTask(
  workspace: Workspace,
  id: string,
  { orders, json, unattended }: Attendance,
  signal: AbortSignal,
): Promise<number> {
  const progress = await showProgress();
  const isAtTerminal = process.stdin.isTTY && process.stderr.isTTY && !unattended;
  const options: TaskOptions = {
    orders,
    signal,
    listener: (event) => progress.tell(id, event),
    onStart: () => announceStart("task", id, json),
    onQuestion(question, closed) {
      if (!isAtTerminal) return;
      progress[Symbol.dispose]();
      void askAtTerminal(workspace, question, closed);
    },
  };
  const run = readTask(workspace.root, id).isAuto ? runAuto : runTask;
  const result = await run(workspace, id, options).finally(progress[Symbol.dispose]);

  const { turns, cost } = result.usage;
  const spent = `${counted(turns, "model request")}, ${formatCost(cost)}`;
  if (json) printJson({ task: id, ...result });
  else print(plain(`${renderResult({ ...result, warnings: [] })}Task: ${id}; ${spent}`));
  return exitCodeOf(result);
}
