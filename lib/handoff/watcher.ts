import { setTimeout as sleep } from "node:timers/promises";
import { describeError, UserError } from "../errors.ts";
import { Ending } from "../store/run.ts";
import { takeQueue } from "./ownership.ts";
import { type HandoffOptions, performClaim } from "./perform.ts";
import { QUEUE_FILE, type QueueRecord } from "./queue.ts";
import { readSettings } from "./settings.ts";
import { type Claim, claimNext, closeClaim, isStillClaimed } from "./transitions.ts";

/** What became of one task. WITHDRAWN is not written to the queue, which holds something else by then. */
export type Served = Pick<QueueRecord, "task_id" | "result" | "error"> & {
  status: QueueRecord["status"] | "WITHDRAWN";
};

export interface WatchOptions extends Omit<HandoffOptions, "confirm"> {
  /** Look once, and throw if the queue cannot be read. */
  once: boolean;
  onWatching(): void;
  /** Told once of each reason that the queue cannot be read. */
  onProblem(text: string): void;
}

const POLL_MS = 250;
/** A planner's save leaves the file half written for a moment. */
const UNREADABLE_PATIENCE_MS = 30_000;
const WITHDRAWN = `The task in ${QUEUE_FILE} was replaced while it ran.`;

/** Serves the queue in a checkout, as its only watcher, until the signal aborts. Yields each task's ending. */
export async function* watchQueue(root: string, options: WatchOptions): AsyncGenerator<Served> {
  const { signal, once } = options;
  using _ownership = await takeQueue(root);
  options.onWatching();
  let problem: string | undefined;
  while (!signal.aborted) {
    try {
      const poll = claimNext(root, readSettings(root));
      problem = undefined;
      if (poll.type === "refused") yield { task_id: poll.id, status: "ERROR", result: "", error: poll.error };
      if (poll.type === "claimed") yield await serve(poll.claim, options);
    } catch (error) {
      if (once || !(error instanceof UserError)) throw error;
      if (problem !== describeError(error)) options.onProblem(describeError(error));
      problem = describeError(error);
    }
    if (once) return;
    await sleep(POLL_MS);
  }
}

async function serve(claim: Claim, options: WatchOptions): Promise<Served> {
  const withdrawal = new AbortController();
  const signal = AbortSignal.any([options.signal, withdrawal.signal]);
  const look = (): void => {
    if (!isStillClaimed(claim)) withdrawal.abort(new Ending("CANCELLED", WITHDRAWN));
  };
  const confirm = async (): Promise<void> => {
    await whenReadable(look, signal);
    signal.throwIfAborted();
  };
  const lookout = setInterval(() => void Promise.try(look).catch(() => {}), POLL_MS);
  const ending = await performClaim(claim, { ...options, signal, confirm });
  clearInterval(lookout);

  const queue = await whenReadable(() => closeClaim(claim, ending), options.signal);
  const { status, result, error } =
    queue?.record ?? ({ status: "WITHDRAWN", result: ending.result ?? "", error: ending.error ?? WITHDRAWN } as const);
  return { task_id: claim.task.id, status, result, error };
}

async function whenReadable<Value>(action: () => Value, signal: AbortSignal): Promise<Value> {
  for (const deadline = Date.now() + UNREADABLE_PATIENCE_MS; ; await sleep(POLL_MS)) {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof UserError) || signal.aborted || Date.now() > deadline) throw error;
    }
  }
}
