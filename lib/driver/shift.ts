import type { Edit } from "../config/edits.ts";
import { hasChecks } from "../config/settings.ts";
import { UserError } from "../errors.ts";
import type { GateVerdict } from "../gate/run/verdict.ts";
import type { HostTool } from "../pi/tool.ts";
import { closeInbox, takeMessages } from "../store/inbox.ts";
import { type Conclusion, endedWell, type WorkerReport } from "../store/result.ts";
import { conclusionOf, Ending, type Run } from "../store/run.ts";
import { saveUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { paragraphs } from "../text.ts";
import type { Site } from "../worktree/sandbox.ts";
import { applyExactEdits } from "./exact-edits.ts";
import type { Examiner } from "./examiner.ts";
import { watchOutside } from "./outside-changes.ts";
import { NUDGES, sendBack } from "./prompts.ts";
import { showFiles } from "./shown-files.ts";
import { Workbench } from "./workbench.ts";
import type { Worker } from "./worker.ts";

/** What one run is to do. With neither edits nor a prompt, it checks the work as it stands. */
export interface Orders {
  /** For the worker, after the task if it does not know that yet. Empty for the task alone. */
  prompt?: string;
  edits?: Edit[];
  fresh?: boolean;
  /** Failures end the run, and go back to no worker. */
  checkOnly?: boolean;
  tools?: HostTool[];
  /** Called once all that can be checked beforehand has been. */
  onStart?(): void;
}

/** One run of a unit. However it ends, its processes are gone and its work is on the unit's branch. */
export async function workShift(workspace: Workspace, run: Run, unit: Unit, orders: Orders): Promise<Conclusion> {
  const site = { workspace, settings: unit.settings, signal: run.signal, marks: [run.mark] };
  const end = (error: unknown): Conclusion => {
    // The first reason wins, and stops whatever still runs.
    run.abort(error);
    return conclusionOf(run.signal.reason);
  };
  const bench = await Workbench.open(site, run, unit).catch(end);
  if (!(bench instanceof Workbench)) return bench;

  const shift = new Shift(site, run, unit, orders, bench);
  const conclusion = await shift.workAndCheck().catch(end);
  await shift.close().finally(() => bench.putAway({ isFinished: endedWell(conclusion) }));
  return { commit: bench.commit, gate: shift.verdict, report: shift.report, ...conclusion };
}

/** Work, commit, check, and send failures back until there is an outcome. */
class Shift {
  report?: WorkerReport;
  verdict?: GateVerdict;

  readonly #resources = new AsyncDisposableStack();
  #examiner?: Examiner;
  #worker?: Worker;
  #roundsLeft: number;

  constructor(
    private readonly site: Site,
    private readonly run: Run,
    private readonly unit: Unit,
    private readonly orders: Orders,
    private readonly bench: Workbench,
  ) {
    this.#roundsLeft = unit.settings.rounds;
  }

  async workAndCheck(): Promise<Conclusion> {
    const { site, run, unit, orders } = this;
    if (unit.profile.role === "writer") this.#resources.use(await watchOutside(site, (changes) => run.warn(changes)));
    if (orders.edits || orders.prompt === undefined) {
      await this.#startExaminer();
      this.#examiner?.useIdleTime();
    }
    const prompt = orders.edits ? await this.#applyEdits(orders.edits) : orders.prompt;
    if (prompt === undefined) orders.onStart?.();
    else await this.#work(prompt);

    for (;;) {
      await this.#check();
      const failures = this.verdict?.verdict === "fail" ? sendBack(this.verdict.newFailures) : undefined;
      const repairs = failures !== undefined && (await this.#takeRound());
      if (!repairs && closeInbox(run.files)) return this.#conclude();
      await this.#work(paragraphs(failures, ...takeMessages(run.files)));
    }
  }

  close(): Promise<void> {
    return this.#resources.disposeAsync();
  }

  /** Returns what is left for a worker, if anything. */
  async #applyEdits(edits: Edit[]): Promise<string | undefined> {
    const { run, unit, orders, bench } = this;
    await bench.ready;
    run.setActivity("tools");
    const misses = await applyExactEdits(bench.path, edits, unit.settings.own);
    const prompt = paragraphs(misses, orders.prompt) || undefined;
    if (prompt === undefined && (await bench.commitFinished()) === bench.start && !unit.profile.mayChangeNothing) {
      throw new UserError("The edits change nothing.", "They may have landed already.");
    }
    this.#owe(prompt);
    return prompt;
  }

  async #work(prompt: string): Promise<void> {
    const { run, orders } = this;
    this.#owe(prompt);
    const worker = await this.#startWorker();
    const message = await this.#compose(prompt, !worker.knowsTask);
    run.setState(run.usage.rounds > 0 ? `REPAIRING (round ${run.usage.rounds})` : "WORKING");
    orders.onStart?.();

    this.#examiner?.useIdleTime();
    const { turns } = run.usage;
    try {
      this.report = await worker.work(message);
    } finally {
      // The conversation holds the prompt now.
      if (run.usage.turns > turns) this.#owe("");
    }
    if (this.report.status === "blocked") throw new Ending("BLOCKED", this.report.summary);
    this.#owe(undefined);
  }

  async #compose(prompt: string, isNew: boolean): Promise<string> {
    const { site, run, unit, bench } = this;
    const { own, read } = isNew ? unit.settings : { own: [], read: [] };
    const text = isNew ? paragraphs(unit.task, prompt) : prompt || NUDGES.resume;
    // In a repair the worker has just seen its files; a thinker is given all that it should see.
    const showsFiles = unit.profile.role !== "thinker" && run.usage.turns === 0;
    return paragraphs(
      showsFiles && (await showFiles({ root: site.workspace.root, worktree: bench.path, prompt: text, read, own })),
      text,
      own.length > 0 && `You may change only: ${own.join(", ")}`,
    );
  }

  /** pi's start is the longest wait before the first request, so it begins before the gate is even loaded. */
  async #startWorker(): Promise<Worker> {
    if (this.#worker) return this.#worker;
    const { site, run, unit, bench } = this;
    const { tools = [], fresh = false } = this.orders;
    const { Worker } = await import("./worker.ts");
    const options = { site, run, unit, worktree: bench.path, ready: bench.ready, tools, fresh };
    this.#worker = this.#resources.use(await Worker.start({ ...options, meanwhile: () => this.#startExaminer() }));
    await this.#examiner?.underway;
    run.signal.throwIfAborted();
    return this.#worker;
  }

  async #startExaminer(): Promise<void> {
    const { site, run, unit } = this;
    if (this.#examiner || unit.profile.role !== "writer") return;
    const { Examiner } = await import("./examiner.ts");
    this.#examiner = this.#resources.use(new Examiner(site, run, unit));
  }

  async #check(): Promise<void> {
    const { run, unit, bench } = this;
    if (!this.#examiner) return;
    await bench.ready;
    if (hasChecks(unit.settings)) run.setState("VERIFYING");
    run.setActivity("checks");
    const commit = await bench.commitFinished(this.report);
    [this.verdict] = await Promise.all([this.#examiner.judge(commit, bench.path), bench.noteFirstMessage()]);
  }

  /** Whether failures may go back once more, to this model or to a stronger one. */
  async #takeRound(): Promise<boolean> {
    const { run, unit, orders } = this;
    if (orders.checkOnly) return false;
    if (this.#roundsLeft > 0) this.#roundsLeft--;
    else if (unit.settings.escalate && (await (await this.#startWorker()).escalate()))
      this.#roundsLeft = unit.settings.rounds;
    else return false;
    run.usage.rounds++;
    return true;
  }

  #conclude(): Conclusion {
    const { run, bench, verdict } = this;
    if (!verdict) return { outcome: "SETTLED-UNVERIFIED", summary: this.#summary() };
    if (verdict.verdict === "inconclusive") return { outcome: "INCONCLUSIVE", summary: verdict.reason };
    if (verdict.verdict === "fail") {
      const titles = verdict.newFailures.slice(0, 3).map(({ title }) => title);
      const namesOne = titles.some((title) => verdict.reason.includes(title.slice(0, 40)));
      return { outcome: "VERIFY-FAILED", summary: `${verdict.reason} ${namesOne ? "" : titles.join("; ")}`.trim() };
    }
    if (bench.commit) run.markVerified(bench.commit);
    return { outcome: "VERIFIED", summary: this.#summary() };
  }

  #summary(): string {
    const { unit, orders, bench, report } = this;
    if (!report) return orders.edits ? "Applied the edits." : "Checked the work as it stood.";
    // Earlier work passes as before, whatever the worker claims to have added.
    const changedNothing = bench.commit === bench.start && orders.prompt && !unit.profile.mayChangeNothing;
    return changedNothing ? `This run changed no file. The worker said: ${report.summary}` : report.summary;
  }

  /** Notes what the worker has yet to finish, for the next run if this one is cut short. */
  #owe(prompt: string | undefined): void {
    this.unit.owed = prompt === undefined ? undefined : { prompt };
    saveUnit(this.site.workspace, this.unit);
  }
}
