import { hasChecks } from "../config/settings.ts";
import { Gate } from "../gate/run/gate.ts";
import { inspectCommit, inspectWorktree } from "../gate/run/inspect.ts";
import type { GateVerdict } from "../gate/run/verdict.ts";
import type { Run } from "../store/run.ts";
import type { Unit } from "../store/units.ts";
import type { Site } from "../worktree/sandbox.ts";

const BASELINE_GRACE_MS = 120;
const LONGEST_BASELINE_WAIT_MS = 1000;

/** Judges a writer's commits during one run. It starts on the baseline at once, and ends the run if there can be none. */
export class Examiner implements AsyncDisposable {
  /** Settles once the baseline has had the time to fail at once, as a missing command does. A model turn can wait that long. */
  readonly underway: Promise<void>;

  readonly #gate?: Gate;
  readonly #idle = Promise.withResolvers<void>();
  #isJudging = false;
  #isClosed = false;

  constructor(
    private readonly site: Site,
    private readonly run: Run,
    private readonly unit: Unit,
  ) {
    this.#idle.promise.catch(() => {});
    const { promise, resolve: goAhead } = Promise.withResolvers<void>();
    this.underway = promise;
    if (!hasChecks(unit.settings)) {
      goAhead();
      return;
    }
    const onActivity = (activity: "checks" | "waiting"): void => {
      setTimeout(goAhead, BASELINE_GRACE_MS);
      if (this.#isJudging) run.setActivity(activity);
    };
    this.#gate = new Gate({ ...site, onActivity }, unit.baseCommit, unit.profile.checks);
    this.#gate
      .warmUp(this.#idle.promise)
      .catch((error) => this.#isClosed || run.abort(error))
      .then(() => goAhead());
    setTimeout(goAhead, LONGEST_BASELINE_WAIT_MS).unref();
  }

  /** Until now pi's start had more need of the cores than the worktree for the first check. */
  useIdleTime(): void {
    this.#idle.resolve();
  }

  /** Undefined if there is no gate and nothing else is wrong. */
  async judge(commit: string, worktree: string): Promise<GateVerdict | undefined> {
    const { site, run, unit } = this;
    this.#isJudging = true;
    this.useIdleTime();
    try {
      const faults = await Promise.all([inspectWorktree(worktree), inspectCommit(site.workspace.root, unit, commit)]);
      const verdict = faults.find(Boolean) ?? (await this.#gate?.judge(commit, { transcript: run.files.verifyLog }));
      if (verdict) run.emit({ type: "gaffer_verdict", ...verdict });
      return verdict;
    } finally {
      this.#isJudging = false;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    this.#idle.reject(new Error("The run is over."));
    await this.#gate?.[Symbol.asyncDispose]();
  }
}
