import { formatDuration } from "../config/setting-kinds.ts";
import { UserError } from "../errors.ts";
import type { Lock } from "../process/lock.ts";
import type { OwnEvent } from "../store/events.ts";
import { closeInbox } from "../store/inbox.ts";
import type { Conclusion, RunResult } from "../store/result.ts";
import { conclusionOf, Ending, Run } from "../store/run.ts";
import { saveUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import type { Orders } from "./shift.ts";

/** What a caller may add to any run. */
export interface RunOptions extends Pick<Orders, "tools" | "onStart"> {
  /** Ends the run. An `Ending` as its reason gives the outcome. */
  signal?: AbortSignal;
  /** Told of each change of state, note and verdict. */
  listener?(event: OwnEvent): void;
  /** Does the run elsewhere, under a clock of its own. A unit that has `tools` stays here, as they do. */
  perform?(workspace: Workspace, run: Run, unit: Unit, orders: Orders): Promise<Conclusion>;
  /** Lands a VERIFIED unit before its result is written. The unit's lock is held. */
  land?(run: Run): Promise<Conclusion["landing"]>;
}

export function stillRunning(name: string): UserError {
  return new UserError(
    `${name} is running.`,
    `Steer it with \`gaffer continue ${name} -m TEXT\`, or end it with \`gaffer stop ${name}\`.`,
  );
}

/** Opens a run, does `body` in it, and writes one outcome whatever happens. */
export async function withRun(
  workspace: Workspace,
  name: string,
  lock: Lock,
  { signal, listener }: Pick<RunOptions, "signal" | "listener">,
  body: (run: Run) => Promise<Conclusion>,
): Promise<RunResult> {
  const run = await Run.open(workspace, name, lock);
  run.listener = listener;
  const cancel = (): void =>
    run.abort(signal?.reason instanceof Ending ? signal.reason : new Ending("CANCELLED", "Cancelled."));
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  const conclusion = await body(run).catch((error) => conclusionOf(run.signal.aborted ? run.signal.reason : error));
  signal?.removeEventListener("abort", cancel);
  if (!closeInbox(run.files))
    run.warn("The run ended before the worker read its last message. `continue` delivers it.");
  return run.finish(conclusion);
}

/** Performs the orders under the run's clock, then lands if asked to. */
export async function performOrders(
  workspace: Workspace,
  run: Run,
  unit: Unit,
  orders: Orders,
  options: RunOptions,
): Promise<Conclusion> {
  const { prompt, edits } = orders;
  if (prompt !== undefined || edits) saveUnit(workspace, Object.assign(unit, { owed: { prompt, edits } }));
  const elsewhere = options.tools?.length ? undefined : options.perform;
  if (options.perform && !elsewhere) run.note("It runs here, since its tools are this process's.");
  const perform = elsewhere ?? performHere;
  const conclusion = await perform(workspace, run, unit, { ...orders, tools: options.tools, onStart: options.onStart });
  return landIfAsked(run, conclusion, options);
}

export async function performHere(workspace: Workspace, run: Run, unit: Unit, orders: Orders): Promise<Conclusion> {
  const { timeout } = unit.settings;
  const late = new Ending("TIMEOUT", `The run took more than ${formatDuration(timeout)}.`);
  const clock = setTimeout(() => run.abort(late), timeout);
  const { workShift } = await import("./shift.ts");
  return workShift(workspace, run, unit, orders).finally(() => clearTimeout(clock));
}

export async function landIfAsked(run: Run, conclusion: Conclusion, { land }: RunOptions): Promise<Conclusion> {
  if (land && conclusion.outcome === "SETTLED-UNVERIFIED")
    run.warn("Not landed: --land lands only what a gate has passed.");
  if (!land || conclusion.outcome !== "VERIFIED") return conclusion;
  const landing = await land(run).catch((error) => {
    const { summary, hint = "" } = conclusionOf(run.signal.aborted ? run.signal.reason : error);
    return { refusal: `${summary} ${hint}`.trim(), exitCode: run.signal.aborted ? 130 : 1 };
  });
  return { ...conclusion, landing };
}
