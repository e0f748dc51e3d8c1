import type { OwnEvent } from "../../store/events.ts";
import type { TaskState } from "../../store/jobs.ts";
import type { Run } from "../../store/run.ts";
import type { Ledger } from "./ledger.ts";

export interface JobTally {
  total: number;
  succeeded: number;
  /** Failed, rejected or stopped. */
  unsuccessful: number;
  /** The units that run now. */
  running: string[];
}

/** A monitor's reader pays for each line, so a large job reports only this many steps. */
const MOST_STEPS = 12;
const LONGEST_SUMMARY = 300;
const WORDS: Partial<Record<TaskState, string>> = { running: "started", waiting: "is sent back", held: "is held" };

/** Notes each task's start and end in the job's run, and keeps the run's state up with them. */
export function narrateTasks(ledger: Ledger, run: Run, onProgress?: (tally: JobTally) => void): void {
  let lastStep = "";
  const report = (): void => {
    const total = ledger.queue.length;
    const succeeded = ledger.inState("succeeded").length;
    const unsuccessful = ledger.inState("failed", "rejected", "cancelled").length;
    const step = [succeeded, unsuccessful].map((count) => Math.ceil((count * MOST_STEPS) / total)).join();
    const others = unsuccessful > 0 ? `, ${unsuccessful} did not` : "";
    if (step !== lastStep) run.setState(`RUNNING (${succeeded} of ${total} succeeded${others})`);
    lastStep = step;
    onProgress?.({
      total,
      succeeded,
      unsuccessful,
      running: ledger.inState("running").map(({ id }) => ledger.unit(id)),
    });
  };

  ledger.onChange = (id, { state, summary, orders }) => {
    const reason = state === "waiting" ? orders?.prompt : state !== "running" && summary;
    const said = reason && `: ${reason.replace(/\s+/g, " ").slice(0, LONGEST_SUMMARY).toWellFormed()}`;
    if (state !== "waiting" || said) run.note(`${id} ${WORDS[state] ?? state}${said || ""}`);
    report();
  };
  report();
}

/**
 * A listener for units. Their warnings are the job's, each told once. What one is WAITING for holds up the rest too, so
 * it is the job's state while it lasts.
 */
export function listenToUnits(run: Run): (event: OwnEvent) => void {
  const isWait = (state: string): boolean => state.startsWith("WAITING (");
  const told = new Set<string>();
  let usual = run.state;
  return (event) => {
    if (event.type === "gaffer_note" && event.warning && !told.has(event.text) && told.size < MOST_STEPS) {
      told.add(event.text);
      run.warn(event.text);
    }
    if (event.type !== "gaffer_state" || event.state === "STARTING" || event.state === run.state) return;
    if (!isWait(run.state)) usual = run.state;
    run.setState(isWait(event.state) ? event.state : usual);
  };
}
