import { formatDuration } from "../../config/setting-kinds.ts";
import { readRecord } from "../../store/files.ts";
import { totalUsage, type Usage } from "../../store/result.ts";
import { Ending, type Run } from "../../store/run.ts";
import { earlierResults, type Progress, runFiles } from "../../store/run-files.ts";
import type { Workspace } from "../../store/workspace.ts";
import type { Plan } from "./plan.ts";

const POLL_MS = 250;

/** Adds up what a job's units use, and ends the job's run when its time or its money is spent. */
export class Budget implements Disposable {
  readonly #limit: number;
  readonly #spentEarlier: number;
  #ended = totalUsage([]);
  /** When each live unit was started. */
  readonly #live = new Map<string, number>();
  readonly #timers: Timer[];
  #turnsAtLimit?: number;

  constructor(
    private readonly workspace: Workspace,
    private readonly run: Run,
    { job, flags, createdAt }: Plan,
  ) {
    const { costUsd, jobMs } = job.config.limits;
    this.#limit = flags.maxCost ?? costUsd ?? Number.POSITIVE_INFINITY;
    this.#spentEarlier = totalUsage(earlierResults(workspace, job.name, createdAt).map(({ usage }) => usage)).cost;

    const allowedMs = flags.timeout ?? jobMs;
    const leftMs = Math.min(allowedMs, (job.deadlineAt ?? Number.POSITIVE_INFINITY) - Date.now());
    const late =
      leftMs < allowedMs ? "The job's deadlineAt has passed." : `The job took more than ${formatDuration(allowedMs)}.`;
    const timeOut = (): void => run.abort(new Ending("TIMEOUT", late));
    if (leftMs <= 0) timeOut();
    this.#timers = [setTimeout(timeOut, Math.max(0, leftMs)), setInterval(() => this.#poll(), POLL_MS)];
  }

  /** Dollars; infinite if there is no limit. */
  get left(): number {
    return this.#limit - this.#spentEarlier - this.run.usage.cost;
  }

  /** Ends the job if no money is left. */
  enforce(): void {
    if (this.left > 0) return;
    const message = `The job spent $${(this.#limit - this.left).toFixed(4)}, and its limit is $${this.#limit}.`;
    this.run.abort(new Ending("CAPPED", message, `gaffer run ${this.run.name} --resume --max-cost USD`));
  }

  /** Counts a unit's run while it lasts, and then its result. */
  async count<Result extends { usage: Usage }>(unit: string, start: () => Promise<Result>): Promise<Result> {
    this.#live.set(unit, Date.now());
    try {
      const result = await start();
      this.#ended = totalUsage([this.#ended, result.usage]);
      return result;
    } finally {
      this.#live.delete(unit);
      this.#tally();
    }
  }

  [Symbol.dispose](): void {
    for (const timer of this.#timers) clearTimeout(timer);
  }

  #poll(): void {
    if (this.#live.size === 0) return;
    try {
      this.#tally();
      if (this.left > 0) return;
      // The reply that crossed the limit is paid for, and may be a task's last. Only one more ends the job.
      this.#turnsAtLimit ??= this.run.usage.turns;
      if (this.run.usage.turns > this.#turnsAtLimit) this.enforce();
    } catch (error) {
      this.run.abort(error);
    }
  }

  #tally(): void {
    Object.assign(this.run.usage, totalUsage([this.#ended, ...this.#progress().map(({ usage }) => usage)]));
    this.run.saveProgress();
  }

  #progress(): Progress[] {
    return [...this.#live].flatMap(([unit, since]) => {
      const progress = readRecord<Progress>(runFiles(this.workspace, unit).progress);
      return progress && progress.startedAt >= since ? [progress] : [];
    });
  }
}
