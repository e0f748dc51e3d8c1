import { appendFileSync } from "node:fs";
import { type LoggedEvent, Transcript } from "../pi/transcript.ts";
import { totalUsage, type Usage } from "../store/result.ts";
import type { Run } from "../store/run.ts";
import { type Bulletin, ownEventSchema } from "./messages.ts";

/** Repeats a job's bulletins in the run at home, each once, and only those of its newest attempt. */
export class Relay {
  readonly #latest = new Map<number, Pick<Bulletin, "sequence" | "usage">>();
  /** What the run had used, less what earlier runs have counted of this job. */
  readonly #before: Usage;
  #attempt = 0;

  constructor(
    private readonly run: Run,
    counted: Usage[],
    private readonly onAttempt: () => void,
  ) {
    this.#before = { ...run.usage };
    for (const usage of counted) for (const key of ["tokens", "cost"] as const) this.#before[key] -= usage[key];
  }

  take({ attempt, sequence, worker, events, verifyLog, usage }: Bulletin): void {
    const { run } = this;
    const seen = this.#latest.get(attempt);
    if (seen && sequence <= seen.sequence) return;
    this.#latest.set(attempt, { sequence, usage });
    // A discarded attempt was paid for all the same.
    const total = totalUsage([this.#before, ...[...this.#latest.values()].map((latest) => latest.usage)]);
    Object.assign(run.usage, total, { tokens: Math.max(0, total.tokens), cost: Math.max(0, total.cost) });

    if (attempt > this.#attempt) {
      run.note(this.#attempt > 0 ? `Its worker is gone, so it starts again on ${worker}.` : `Running on ${worker}.`);
      this.#attempt = attempt;
      this.onAttempt();
    }
    if (attempt === this.#attempt) {
      run.usage.model = usage.model ?? run.usage.model;
      run.usage.firstModel = usage.firstModel ?? run.usage.firstModel;
      for (const event of events) this.#repeat(event);
      if (verifyLog) appendFileSync(run.files.verifyLog, verifyLog);
    }
    run.saveProgress();
  }

  /** The worker's time is left out, since its clock is not ours. */
  #repeat({ t: _time, ...event }: Bulletin["events"][number]): void {
    const { run } = this;
    const own = ownEventSchema.safeParse(event).data;
    if (own) run.repeat(own);
    else if (!event.type.startsWith("gaffer_") && isReadable(event)) run.record(event);
  }
}

/** `tail` and the board take pi's events on trust, so one that they would trip over stays out of the log. */
function isReadable(event: object): boolean {
  try {
    new Transcript().linesOf(event as LoggedEvent);
    return true;
  } catch {
    return false;
  }
}
