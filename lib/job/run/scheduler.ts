import { closeInbox } from "../../store/inbox.ts";
import type { RunResult } from "../../store/result.ts";
import { Ending } from "../../store/run.ts";
import type { Task } from "../types.ts";
import { type Crew, performTask } from "./perform.ts";
import { recordOutcome } from "./record-outcome.ts";
import { obey, takeRequests } from "./requests.ts";
import { Collision } from "./trees.ts";

const INBOX_POLL_MS = 100;

/** Starts each task when all that it waits for has succeeded, until none can start and none runs. */
export class Scheduler {
  readonly #running = new Map<string, AbortController>();
  #woken = Promise.withResolvers<void>();

  constructor(private readonly crew: Crew) {}

  /** Returns only when every unit has ended, even if the job is aborted. */
  async drain(): Promise<void> {
    const poll = setInterval(() => this.#guarded(() => this.#takeRequests()), INBOX_POLL_MS);
    for (;;) {
      this.#woken = Promise.withResolvers();
      this.#guarded(() => this.#advance());
      if (this.#running.size === 0) break;
      await this.#woken.promise;
    }
    clearInterval(poll);
  }

  /** True once no request waits, and none can be left any more. Otherwise there is more to drain. */
  close(): boolean {
    if (closeInbox(this.crew.run.files)) return true;
    this.#takeRequests();
    return false;
  }

  /** Puts a writer after those that it collided with. Its next run starts with their work, and gets the conflicts. */
  separate({ writer, rivals, message }: Collision): void {
    const { ledger, run } = this.crew;
    const { orderings } = ledger.plan;
    const known = Object.hasOwn(orderings, writer) ? (orderings[writer] ?? []) : [];
    // Several tasks may come upon one collision at once.
    if (ledger.state(writer) !== "succeeded" || rivals.some((rival) => known.includes(rival))) return;
    run.note(`${message} It is moved on top, to be repaired.`);
    ledger.reopen(writer);
    ledger.replan({ orderings: { ...orderings, [writer]: [...known, ...rivals] } });
  }

  #advance(): void {
    const { ledger, run, budget } = this.crew;
    const { limits, autoUnblock } = ledger.plan.job.config;
    for (const [id, controller] of this.#running) {
      if (ledger.state(id) !== "running") controller.abort(new Ending("CANCELLED", "It is to run again."));
    }
    for (const task of ledger.queue) {
      if (this.#running.size >= limits.concurrency || run.signal.aborted) return;
      if (ledger.state(task.id) !== "waiting" || this.#running.has(task.id) || !ledger.isUnblocked(task)) continue;
      if (!autoUnblock && task.after.length > 0 && !ledger.hasBegun(task.id)) {
        ledger.update(task.id, { state: "held" });
        continue;
      }
      if (budget.left > 0) this.#start(task);
      else if (this.#running.size === 0) budget.enforce();
    }
  }

  #start(task: Task): void {
    const { ledger, run } = this.crew;
    const controller = new AbortController();
    ledger.update(task.id, { state: "running" });
    this.#running.set(task.id, controller);
    const cancel = (): void => {
      const { reason } = run.signal;
      controller.abort(new Ending("CANCELLED", reason instanceof Ending ? reason.message : "The job has failed."));
    };
    run.signal.addEventListener("abort", cancel);
    performTask(this.crew, task, controller.signal)
      .then(
        (result) => this.#finish(task, result),
        (error) => this.#giveWay(task, error),
      )
      .catch((error) => run.abort(error))
      .finally(() => {
        run.signal.removeEventListener("abort", cancel);
        this.#running.delete(task.id);
        this.#woken.resolve();
      });
  }

  #finish(task: Task, result: RunResult): void {
    const { ledger, budget } = this.crew;
    // It was reopened meanwhile, so its result is about work that is out of date.
    if (ledger.state(task.id) !== "running") return;
    recordOutcome(ledger, task, result);
    if (result.outcome === "CAPPED") budget.enforce();
  }

  #giveWay(task: Task, error: unknown): void {
    if (!(error instanceof Collision)) throw error;
    if (this.crew.ledger.state(task.id) !== "running") return;
    this.separate(error);
    this.crew.ledger.update(task.id, { state: "waiting" });
  }

  #takeRequests(): void {
    const { ledger, run } = this.crew;
    for (const request of takeRequests(ledger.workspace, run.name)) {
      obey(ledger, run, request);
      this.#woken.resolve();
    }
  }

  /** A fault of the job's own, such as a full disk, must not leave units running. */
  #guarded(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.crew.run.abort(error);
    }
  }
}
