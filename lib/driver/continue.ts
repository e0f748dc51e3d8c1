import type { Settings } from "../config/setting-table.ts";
import { settingsFromVariables } from "../config/settings.ts";
import { UserError } from "../errors.ts";
import type { Lock } from "../process/lock.ts";
import { postMessage, takeMessages } from "../store/inbox.ts";
import type { RunResult } from "../store/result.ts";
import { runFiles } from "../store/run-files.ts";
import { latestSession } from "../store/sessions.ts";
import { lockUnlessLive } from "../store/unit-lock.ts";
import { requireUnit, saveUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { paragraphs } from "../text.ts";
import { retireUnit } from "../worktree/unit-worktree.ts";
import { conflictsPrompt } from "./prompts.ts";
import { rebaseUnit } from "./rebase.ts";
import { landIfAsked, performOrders, type RunOptions, stillRunning, withRun } from "./run-unit.ts";

export interface Continuation {
  /** Without one, an interrupted worker is told to go on, and finished work is checked again. */
  prompt?: string;
  /** Replace the unit's settings, from now on. */
  overrides?: Partial<Settings>;
  fresh?: boolean;
  /** Onto the base as it is now, or onto the commit given. */
  rebase?: boolean | string;
}

/** Starts another run in the unit's worktree and conversation. If one is live, it gets the prompt instead. */
export async function continueUnit(
  workspace: Workspace,
  name: string,
  continuation: Continuation,
  options: RunOptions = {},
): Promise<RunResult | "steered"> {
  const { prompt, overrides = {}, fresh, rebase } = continuation;
  const canSteer = prompt && !fresh && !rebase && !options.land && Object.keys(overrides).length === 0;
  for (;;) {
    using lock = await lockUnlessLive(workspace, name, options.signal);
    if (!lock) {
      if (!canSteer) throw stillRunning(name);
      if (postMessage(runFiles(workspace, name), prompt)) return "steered";
      continue; // It is about to end.
    }
    const unit = requireUnit(workspace, name);
    if (unit.landed && (prompt || !options.land))
      throw new UserError(`${name} has landed.`, "Launch a new unit for more work.");
    const variables = settingsFromVariables(process.env);
    const settings = { ...withNewVariables(unit, variables), ...overrides };
    return await resumeUnit(workspace, { ...unit, settings, variables }, lock, continuation, options);
  }
}

/** `continueUnit` for a caller that holds the lock. */
export async function resumeUnit(
  workspace: Workspace,
  unit: Unit,
  lock: Lock,
  { prompt, fresh, rebase }: Continuation,
  options: RunOptions,
): Promise<RunResult> {
  if (!unit.landed) adoptUnreadMessages(workspace, unit);
  return withRun(workspace, unit.name, lock, options, async (run) => {
    if (unit.landed) {
      run.markVerified(unit.landed.head);
      return landIfAsked(
        run,
        { outcome: "VERIFIED", summary: "It has landed already.", commit: unit.landed.head },
        options,
      );
    }
    saveUnit(workspace, unit);
    const { owed } = unit;
    // Edits that a kill left half applied begin again, unless a worker has taken over from them.
    const edits = latestSession(workspace, unit.name) ? undefined : owed?.edits;
    if (edits && !unit.queue?.job) await retireUnit(workspace, unit);
    const conflicts = rebase ? await rebaseUnit(workspace, unit, rebase === true ? undefined : rebase) : [];
    const text = paragraphs(conflicts.length > 0 && conflictsPrompt(conflicts), owed?.prompt, prompt);
    const needsWorker = text || fresh || unit.profile.role !== "writer" || (owed && !edits);
    return performOrders(workspace, run, unit, { prompt: needsWorker ? text : undefined, edits, fresh }, options);
  });
}

/** A variable counts only if it has changed since the unit's last start. It may add a check, never replace one. */
function withNewVariables({ settings, variables: before }: Unit, variables: Partial<Settings>): Settings {
  const isNew = ([key, value]: [string, unknown]): boolean => !Bun.deepEquals(value, before[key as keyof Settings]);
  const { verify = [], ...others }: Partial<Settings> = Object.fromEntries(Object.entries(variables).filter(isNew));
  return { ...settings, ...others, verify: [...new Set([...settings.verify, ...verify])] };
}

/** Adds the steering that the last run did not read to what the unit owes. */
export function adoptUnreadMessages(workspace: Workspace, unit: Unit): void {
  const unread = takeMessages(runFiles(workspace, unit.name));
  if (unread.length === 0) return;
  unit.owed = { ...unit.owed, prompt: paragraphs(unit.owed?.prompt, ...unread) };
  saveUnit(workspace, unit);
}
