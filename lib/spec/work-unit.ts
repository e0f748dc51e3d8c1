import type { Settings } from "../config/setting-table.ts";
import { continueUnit } from "../driver/continue.ts";
import { performOrders, type RunOptions, stillRunning, withRun } from "../driver/run-unit.ts";
import { UserError } from "../errors.ts";
import { setRef } from "../git/refs.ts";
import type { RunResult } from "../store/result.ts";
import { lockUnlessLive } from "../store/unit-lock.ts";
import { requireUnit, saveUnit } from "../store/units.ts";
import { retireUnit } from "../worktree/unit-worktree.ts";
import type { Assignment } from "./assignment.ts";
import { unitNameOf } from "./position.ts";
import { withVerifyNamed } from "./verify-script.ts";

export interface SingleRound {
  /** Without one no model is called. */
  prompt?: string;
  settings?: Settings;
  /** A commit to go back to first. Later work is kept in a salvage ref. */
  backTo?: string;
}

/** Does a run of the task's unit as part of the task's own: it ends with it, and shows in its state and its cost. */
export async function runUnit(
  assignment: Assignment,
  label: string,
  start: (name: string, options: RunOptions) => Promise<RunResult | "steered">,
): Promise<RunResult> {
  const { run, options } = assignment;
  const name = unitNameOf(assignment.id);
  const listener = assignment.relay(`${label}: ${name}`);
  const result = await start(name, { signal: run.signal, onStart: options.onStart, listener });
  if (result === "steered") throw stillRunning(name);
  assignment.addUsage(result);
  run.signal.throwIfAborted();
  return withVerifyNamed(result);
}

/** Another run in the unit's conversation, with its rounds. Without a prompt, an interrupted worker goes on. */
export function continueWork(
  assignment: Assignment,
  label: string,
  overrides: Settings,
  prompt?: string,
): Promise<RunResult> {
  return runUnit(assignment, label, (name, options) =>
    continueUnit(assignment.workspace, name, { prompt, overrides }, options),
  );
}

/** A run in which the checks are run once, and their failures go back to nobody. */
export function checkOnce(
  assignment: Assignment,
  label: string,
  { prompt, settings, backTo }: SingleRound,
): Promise<RunResult> {
  const { workspace } = assignment;
  return runUnit(assignment, label, async (name, options) => {
    using lock = await lockUnlessLive(workspace, name, options.signal);
    if (!lock) throw stillRunning(name);
    const unit = requireUnit(workspace, name);
    if (unit.landed) throw new UserError(`${name} was landed while its task was at work.`, "Nothing is lost.");
    unit.settings = { ...(settings ?? unit.settings), maxCost: assignment.costLeft };
    // The orders that led to dropped work go with it.
    if (backTo) unit.owed = undefined;
    saveUnit(workspace, unit);
    return await withRun(workspace, name, lock, options, async (run) => {
      if (backTo) {
        await retireUnit(workspace, unit);
        await setRef(workspace.root, `refs/heads/${unit.branch}`, backTo);
      }
      return performOrders(workspace, run, unit, { prompt, checkOnly: true }, options);
    });
  });
}
