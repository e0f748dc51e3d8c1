import type { Orders } from "../driver/shift.ts";
import { describeError } from "../errors.ts";
import { setRef } from "../git/refs.ts";
import { keyOf } from "../store/files.ts";
import { closeInbox, takeMessages } from "../store/inbox.ts";
import type { Conclusion } from "../store/result.ts";
import { conclusionOf, type Run } from "../store/run.ts";
import { earlierResults } from "../store/run-files.ts";
import { type Posting, type SentJob, saveUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { paragraphs } from "../text.ts";
import { currentWork, headOf, takeWorktree } from "../worktree/unit-worktree.ts";
import { acceptDelivery, collectCommit } from "./collect.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { followJob } from "./follow.ts";
import { composeOrder } from "./order.ts";
import { Patience } from "./patience.ts";
import { describeProject, sendCode } from "./send-code.ts";

type Owed = Unit["owed"];

interface Return {
  conclusion: Conclusion;
  /** What the job was told and did not finish, with any steering that came too late. */
  owed: Owed;
}

const INBOX_POLL_MS = 100;
/** After these the worker had finished. */
const JUDGED = ["VERIFIED", "SETTLED-UNVERIFIED", "VERIFY-FAILED", "INCONCLUSIVE"];

/** One run of a unit on another machine, as home sees it. The unit's record names its job until that is collected. */
export class Errand {
  readonly #patience: Patience;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly workspace: Workspace,
    private readonly run: Run,
    private readonly unit: Unit & { queue: Posting },
    private readonly orders: Orders,
  ) {
    this.#patience = new Patience(dispatcher, run, unit.settings.timeout);
  }

  async perform(): Promise<Conclusion> {
    const { run } = this;
    using _patience = this.#patience;
    const stop = (): void => this.#amend({ stop: true });
    run.signal.addEventListener("abort", stop);
    try {
      return await this.#sendUntilDone();
    } catch (error) {
      run.abort(error);
      return conclusionOf(run.signal.reason);
    } finally {
      run.signal.removeEventListener("abort", stop);
    }
  }

  /** Instead of `perform`: brings home the job of a run that died, and returns what is left to do. */
  async recall(job: SentJob): Promise<SentJob["orders"]> {
    using _patience = this.#patience;
    return await this.#withdraw(job);
  }

  async #sendUntilDone(): Promise<Conclusion> {
    const { run, unit } = this;
    const { prompt, edits, fresh } = this.orders;
    await this.#putAwayWorktree();
    let job = await (unit.queue.job ? this.#takeOver(unit.queue.job) : this.#send({ prompt, edits, fresh }));
    for (;;) {
      const { conclusion, owed } = await this.#waitFor(job);
      // Steering that came too late for the worker makes another job of the same run.
      const couldGoOn = JUDGED.includes(conclusion.outcome) && !run.signal.aborted;
      if (couldGoOn && (owed?.prompt || !closeInbox(run.files))) {
        const more = { prompt: paragraphs(owed?.prompt, ...takeMessages(run.files)) };
        await this.#forgetJob(more);
        job = await this.#send(more);
        continue;
      }
      if (conclusion.outcome === "VERIFIED" && conclusion.commit) run.markVerified(conclusion.commit);
      await this.#forgetJob(owed);
      const wasStopped = run.signal.aborted && conclusion.outcome === "CANCELLED";
      return { ...conclusion, ...(wasStopped && conclusionOf(run.signal.reason)) };
    }
  }

  /** A unit that last ran here has a worktree, which would go stale. */
  async #putAwayWorktree(): Promise<void> {
    const { workspace, unit } = this;
    if (unit.worktree && unit.profile.role === "writer")
      await setRef(workspace.root, `refs/heads/${unit.branch}`, await currentWork(workspace, unit));
    await takeWorktree(workspace, unit);
  }

  /** Picks up the job of a run that died, unless that was asked something else. */
  async #takeOver(job: SentJob): Promise<SentJob> {
    const { workspace, run, unit } = this;
    const { prompt = "", fresh } = this.orders;
    const isSame = job.terms === termsOf(unit) && job.head === (await headOf(workspace, unit));
    if (!isSame || job.stop || (fresh && !job.orders.fresh)) return this.#send(await this.#withdraw(job));
    run.note(`Picking up what run ${job.run} sent to the queue.`);
    this.#amend({ told: prompt, steering: [...job.steering, ...newsFor(job, prompt)] });
    return job;
  }

  /** Stops a job and keeps its work, but not its verdict. Returns what is left to do. */
  async #withdraw(job: SentJob): Promise<SentJob["orders"]> {
    const { run, unit } = this;
    const { prompt = "", edits, fresh } = this.orders;
    this.#amend({ stop: true });
    const { owed } = await this.#waitFor(job).catch((error) => {
      run.signal.throwIfAborted();
      run.warn(`What run ${job.run} sent to the queue could not be collected. ${describeError(error)}`);
      return { owed: stillOwed(job.orders, job.steering) };
    });
    const needsWorker = fresh || unit.profile.role !== "writer";
    const left = stillOwed(owed ?? (needsWorker ? { prompt: "" } : undefined), newsFor(job, prompt));
    await this.#forgetJob(left);
    return { prompt: left?.prompt, edits: edits && left?.edits, fresh };
  }

  async #send(orders: SentJob["orders"], steering: string[] = []): Promise<SentJob> {
    const { dispatcher, workspace, run, unit } = this;
    const [project, head] = await Promise.all([
      describeProject(workspace, unit.queue.gitRemote),
      headOf(workspace, unit),
    ]);
    const order = composeOrder(workspace, unit, { project, head, orders });
    await this.#patience.for(sendCode(dispatcher.server, workspace, project, [unit.baseCommit, head], run.signal));
    run.signal.throwIfAborted();

    // Recorded first, so that the queue holds no job that home does not know.
    const asked = { terms: termsOf(unit), head, orders, told: unit.owed?.prompt ?? "", steering };
    const job = { id: crypto.randomUUID(), run: run.number, ...asked, stop: false };
    unit.queue.job = job;
    this.#amend({});
    await this.#patience.for(dispatcher.add(job.id, order));
    return job;
  }

  async #waitFor(job: SentJob): Promise<Return> {
    const { dispatcher, workspace, run, unit } = this;
    const counted = earlierResults(workspace, unit.name).filter((result) => result.run >= job.run);
    const steer = setInterval(() => this.#forwardSteering(job), INBOX_POLL_MS);
    const following = followJob(dispatcher, job.id, {
      run,
      timeout: unit.settings.timeout,
      counted: counted.map(({ usage }) => usage),
      signal: this.#patience.signal,
      onQueued: this.orders.onStart,
    });
    const end = await this.#patience.for(following).finally(() => clearInterval(steer));
    const parcel = end === "unknown" ? undefined : await this.#patience.for(dispatcher.fetchResult(job.id));

    const everything = stillOwed(job.orders, job.steering);
    if (!parcel && job.stop) return { conclusion: { outcome: "CANCELLED", summary: "Stopped." }, owed: everything };
    if (!parcel) {
      run.note("The queue does not have it any more, so it is sent again.");
      return this.#waitFor(await this.#send(job.orders, job.steering));
    }
    if ("failure" in parcel) {
      const hint = "See what `gaffer work` has printed on the workers.";
      return { conclusion: { outcome: "ERROR", summary: parcel.failure, hint }, owed: everything };
    }
    const apart = await collectCommit(workspace, run, unit, job, parcel);
    if (apart) return { conclusion: apart, owed: everything };
    const { delivery } = parcel;
    const conclusion = await acceptDelivery(workspace, run, unit, delivery);
    return { conclusion, owed: stillOwed(delivery.owed, job.steering.slice(delivery.steered)) };
  }

  #forwardSteering(job: SentJob): void {
    const messages = job.stop ? [] : takeMessages(this.run.files);
    if (messages.length > 0) this.#amend({ steering: [...job.steering, ...messages] });
  }

  /** Changes what the job is told, in the record and on the server. Timers call it, so it never throws. */
  #amend(change: Partial<Pick<SentJob, "told" | "steering" | "stop">>): void {
    const { dispatcher, workspace, run, unit } = this;
    if (!unit.queue.job) return;
    const { id, steering, stop } = Object.assign(unit.queue.job, change);
    Promise.all([dispatcher.post(id, { steering, stop }), Promise.try(saveUnit, workspace, unit)]).catch((error) =>
      run.abort(error),
    );
  }

  async #forgetJob(owed: Owed): Promise<void> {
    const { dispatcher, workspace, unit } = this;
    const { job } = unit.queue;
    unit.queue.job = undefined;
    unit.owed = owed;
    saveUnit(workspace, unit);
    // What is left behind expires.
    if (job && dispatcher.isConnected) await this.#patience.for(dispatcher.remove(job.id)).catch(() => {});
  }
}

/** What a job's verdict is about, besides the commit that it starts from. */
function termsOf({ task, settings, baseCommit }: Unit): string {
  // A job gives each run what is left of its money.
  const given = Object.entries(settings).filter(([key, value]) => value !== undefined && key !== "maxCost");
  return keyOf(task, baseCommit, given.sort());
}

/** A prompt begins with what the dead run owed, and the same command would say that again. */
function newsFor({ told }: SentJob, prompt: string): string[] {
  const added = (prompt.startsWith(told) ? prompt.slice(told.length) : prompt).trim();
  return !added || `\n\n${told}`.endsWith(`\n\n${added}`) ? [] : [added];
}

function stillOwed(owed: Owed, messages: string[]): Owed {
  if (messages.length > 0) return { edits: owed?.edits, prompt: paragraphs(owed?.prompt, ...messages) };
  return owed?.prompt !== undefined || owed?.edits ? { prompt: owed.prompt, edits: owed.edits } : undefined;
}
