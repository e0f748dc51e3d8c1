import { endedWell } from "../../store/result.ts";
import { runFiles } from "../../store/run-files.ts";
import { readResult, readStatus } from "../../store/run-status.ts";
import { readUnit } from "../../store/units.ts";
import { headOf } from "../../worktree/unit-worktree.ts";
import type { Job, Task } from "../types.ts";
import type { Ledger } from "./ledger.ts";
import { hashOfFile } from "./open.ts";
import { recordOutcome } from "./record-outcome.ts";
import { findJobStart } from "./trees.ts";

/** Makes the records agree with the units, which a kill or another command may have left ahead of them. */
export async function reconcile(ledger: Ledger): Promise<void> {
  const { workspace } = ledger;
  for (const task of ledger.graph.order.filter(({ id }) => ledger.hasBegun(id))) {
    const { id } = task;
    const { landed, baseCommit } = readUnit(workspace, ledger.unit(id)) ?? {};
    if (landed) {
      // The user may have landed it as it was, though it failed.
      ledger.update(id, { state: "succeeded", change: `${baseCommit}..${landed.head}`, orders: undefined });
      continue;
    }
    // This ends whatever a dead driver left running.
    await readStatus(workspace, ledger.unit(id));
    const result = readResult(runFiles(workspace, ledger.unit(id)));
    const { state, since, run } = ledger.record(id);
    if (!ledger.isUnblocked(task)) {
      ledger.requeue(id, { isStale: true });
    } else if (state === "running") {
      if (result && result.startedAt >= since && endedWell(result)) recordOutcome(ledger, task, result);
      else ledger.requeue(id);
    } else if (
      (state === "succeeded" || state === "rejected") &&
      (result?.run !== run || (await hasChanged(ledger, task)))
    ) {
      ledger.requeue(id);
    }
  }
}

/** Takes over an edited job file. A task that reads differently now starts over, and what it led to runs again. */
export function revise(ledger: Ledger, edited: Job): void {
  const { job, orderings } = ledger.plan;
  const keepsTasks = edited.needsPlanner && edited.goal === job.goal && !job.needsPlanner;
  const revised = keepsTasks ? { ...edited, tasks: job.tasks, needsPlanner: false } : edited;
  const tasks = new Map(revised.tasks.map((task) => [task.id, task]));
  const isSameSpec = job.spec?.sha256 === revised.spec?.sha256;
  const isSame = (task: Task): boolean => isSameSpec && essenceOf(task) === essenceOf(tasks.get(task.id));

  const changed = job.tasks.filter((task) => !isSame(task));
  const mayRunAgain = (id: string): boolean => ledger.hasBegun(id) && !ledger.hasLanded(id);
  for (const { id } of changed.filter(({ id }) => mayRunAgain(id))) {
    ledger.reopen(id, { startsOver: true }, { repairs: 0, cost: 0, report: undefined });
  }
  // They might close a cycle now. A collision that is still there is found again.
  const unordered = changed.length > 0 ? Object.keys(orderings) : [];
  for (const id of unordered.filter(mayRunAgain)) ledger.reopen(id, { startsOver: true });
  ledger.replan({ job: revised, fileHash: hashOfFile(edited.path), orderings: changed.length > 0 ? {} : orderings });
}

/** Moves the job onto its base as that is now. Writers are rebased and checked again, and so reviewed again. */
export async function rebaseJob(ledger: Ledger): Promise<void> {
  const { job, start } = ledger.plan;
  const moved = await findJobStart(ledger.workspace, job, start.base);
  const writers = job.tasks.filter(({ kind }) => kind === "writer").map(({ id }) => id);
  const inStart = writers.filter((id) => ledger.hasLanded(id));
  for (const id of writers) if (ledger.hasBegun(id) && !inStart.includes(id)) ledger.reopen(id);
  ledger.replan({ start: moved, inStart });
}

async function hasChanged(ledger: Ledger, { id, kind }: Task): Promise<boolean> {
  const unit = readUnit(ledger.workspace, ledger.unit(id));
  if (!unit) return true;
  return (
    kind === "writer" && ledger.record(id).change !== `${unit.baseCommit}..${await headOf(ledger.workspace, unit)}`
  );
}

/** Without what may change under finished work. */
function essenceOf(task: Task | undefined): string {
  return JSON.stringify({ ...task, field: undefined, model: undefined, limits: undefined });
}
