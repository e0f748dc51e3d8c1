import { InvalidFileError } from "../config/problems.ts";
import { describeError, UserError } from "../errors.ts";
import { isSameTask, QUEUE_FILE, type Queue, readQueue, updateQueue } from "./queue.ts";
import { completionGaps, endingFields, type TaskEnd } from "./report.ts";
import type { HandoffSettings } from "./settings.ts";
import { type HandoffTask, parsePendingTask } from "./task.ts";
import { appendWorkLog, checkWorkLog } from "./work-log.ts";

/** A task that this process has marked RUNNING. */
export interface Claim {
  queue: Queue;
  task: HandoffTask;
  settings: HandoffSettings;
}

export type Poll =
  /** Nothing waits, or the planner wrote at the same moment. */
  | { type: "idle" }
  /** An invalid or orphaned task, which now stands as ERROR. */
  | { type: "refused"; id: string; error: string }
  | { type: "claimed"; claim: Claim };

const ORPHANED =
  "Found an unowned RUNNING task: its watcher is gone, and it is not run again. Inspect the project, then queue a new task.";

/** What an earlier task may have left in the file. */
const NO_RUN = { assigned_agent: "", assigned_model: "", thinking: "", started_at: "" };
const NO_OUTCOME = { completed_at: "", result: "", error: "", files_changed: [], tests_run: [], report: null };

/**
 * One look at the queue, for a watcher that holds the lock and runs no task; so a RUNNING task has no owner.
 * Throws a `UserError`, and leaves the file alone, if it is unreadable or names no task.
 */
export function claimNext(root: string, settings: HandoffSettings, now = new Date()): Poll {
  const queue = readQueue(root);
  const { status, task_id: id } = queue.record;
  if (status !== "PENDING" && status !== "RUNNING") return { type: "idle" };
  if (!id.trim()) throw new UserError(`${QUEUE_FILE} is ${status}, but its task_id is blank.`, "Give the task an id.");

  const refuse = (error: string): Poll => {
    const ended = end(queue, settings, { status: "ERROR", error }, now, status === "PENDING" ? NO_RUN : {});
    return ended ? { type: "refused", id, error: ended.record.error } : { type: "idle" };
  };
  if (status === "RUNNING") return refuse(ORPHANED);
  try {
    const task = parsePendingTask(queue);
    const started = { status: "RUNNING", started_at: now.toISOString(), updated_by: "pi" } as const;
    const running = updateQueue(queue, { ...NO_RUN, ...NO_OUTCOME, ...started });
    return running ? { type: "claimed", claim: { queue: running, task, settings } } : { type: "idle" };
  } catch (error) {
    if (error instanceof InvalidFileError) return refuse(error.message);
    throw error;
  }
}

/** False once the planner has reset, replaced or edited the task. Throws a `UserError` while the file is unreadable. */
export function isStillClaimed(claim: Claim): boolean {
  return claimedQueue(claim) !== undefined;
}

/**
 * Records how the task ended, and returns the queue as written. COMPLETE becomes ERROR if the evidence falls short or
 * the work log cannot take its line. Returns undefined, and writes nothing, if the task is no longer the claimed one.
 * Throws a `UserError` while the file is unreadable, as it is for a moment when the planner saves; try again then.
 */
export function closeClaim(claim: Claim, ending: TaskEnd, now = new Date()): Queue | undefined {
  const gaps = ending.status === "COMPLETE" ? completionGaps(claim.task, ending) : [];
  const judged: TaskEnd = gaps.length > 0 ? { ...ending, status: "ERROR", error: gaps.join(" ") } : ending;
  for (let queue = claimedQueue(claim); queue; queue = claimedQueue(claim)) {
    const ended = end(queue, claim.settings, judged, now);
    if (ended) return ended;
  }
  return undefined;
}

function claimedQueue({ queue }: Claim): Queue | undefined {
  const current = readQueue(queue.root);
  const { record } = current;
  const isOurs = record.status === "RUNNING" && record.started_at === queue.record.started_at;
  return isOurs && isSameTask(record, queue.record) ? current : undefined;
}

/** The log is checked first and written last, so it never tells of an ending that the queue did not take. */
function end(queue: Queue, { workLog }: HandoffSettings, ending: TaskEnd, now: Date, reset = {}): Queue | undefined {
  const write = (to: Queue, fields: TaskEnd) => updateQueue(to, { ...reset, ...endingFields(fields, now) });
  if (!workLog) return write(queue, ending);
  const unlogged = (cause: unknown): TaskEnd => {
    const error = `${ending.error ?? ""}\nThe work log was not written: ${describeError(cause)}`;
    return { ...ending, status: "ERROR", error };
  };
  try {
    checkWorkLog(queue.root, workLog);
  } catch (cause) {
    return write(queue, unlogged(cause));
  }

  const ended = write(queue, ending);
  if (!ended) return undefined;
  const { task_id: id, error, result } = ended.record;
  try {
    appendWorkLog(queue.root, workLog, {
      time: now,
      id,
      status: ending.status,
      summary: error || ending.summary || result,
    });
    return ended;
  } catch (cause) {
    return write(ended, unlogged(cause));
  }
}
