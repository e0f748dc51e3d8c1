import { hasChecks } from "../config/settings.ts";
import { Gate } from "../gate/run/gate.ts";
import { inspectCommit, inspectWorktree } from "../gate/run/inspect.ts";
import type { GateVerdict } from "../gate/run/verdict.ts";
import { diffBetween } from "../git/commits.ts";
import type { Run } from "../store/run.ts";
import type { Unit } from "../store/units.ts";
import type { Site } from "../worktree/sandbox.ts";

const BASELINE_GRACE_MS = 120;
const SET_UP_GRACE_MS = 300;
const LONGEST_BASELINE_WAIT_MS = 1000;

/** Judges a writer's commits during one run. It starts on the baseline at once, and ends the run if there can be none. */
export class Examiner implements AsyncDisposable {
  /** Settles once the baseline has had the time to fail at once, as a missing command does. A model turn can wait that long. */
  readonly underway: Promise<void>;

  readonly #gate?: Gate;

  #isJudging = false;
  #isClosed = false;

  constructor(
    private readonly site: Site,
    private readonly run: Run,
    private readonly unit: Unit,
  ) {
    const { promise, resolve: goAhead } = Promise.withResolvers<void>();
    this.underway = promise;
    if (!hasChecks(unit.settings)) {
      goAhead();
      return;
    }
    const onSetUp = (): void => void setTimeout(goAhead, SET_UP_GRACE_MS);
    const onActivity = (activity: "checks" | "waiting"): void => {
      setTimeout(goAhead, BASELINE_GRACE_MS);
      if (this.#isJudging) run.setActivity(activity);
    };
    this.#gate = new Gate({ ...site, onActivity, onSetUp }, unit.baseCommit, unit.profile.checks);
    this.#endRunIfFails(this.#gate.checkBase()).then(goAhead);
    setTimeout(goAhead, LONGEST_BASELINE_WAIT_MS).unref();
  }

  /** Until now pi's start had more need of the cores than the worktree for the first check. */
  useIdleTime(): void {
    if (this.#gate) void this.#endRunIfFails(this.#gate.warmUp());
  }

  /** Undefined if there is no gate and nothing else is wrong. */
  async judge(commit: string, worktree: string): Promise<GateVerdict | undefined> {
    const { site, run, unit } = this;
    this.#isJudging = true;
    try {
      const { root } = site.workspace;
      const [stranded, diff] = await Promise.all([
        inspectWorktree(worktree),
        diffBetween(root, unit.baseCommit, commit),
      ]);
      const fault = stranded ?? inspectCommit(root, unit, commit, diff);
      const verdict = fault ?? (await this.#gate?.judge(commit, { transcript: run.files.verifyLog, diff }));
      if (verdict) run.emit({ type: "gaffer_verdict", ...verdict });
      return verdict;
    } finally {
      this.#isJudging = false;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    await this.#gate?.[Symbol.asyncDispose]();
  }

  async #endRunIfFails(work: Promise<void>): Promise<void> {
    await work.catch((error) => this.#isClosed || this.run.abort(error));
  }
}
