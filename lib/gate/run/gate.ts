import { rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors.ts";
import { type Diff, diffBetween, touchedPaths } from "../../git/commits.ts";
import { treeOf } from "../../git/refs.ts";
import { commitReader } from "../../git/repository.ts";
import { cacheFolder, isFresh } from "../../store/cache.ts";
import { keyOf, readRecord, writeRecord } from "../../store/files.ts";
import type { StrictCheck } from "../../store/units.ts";
import { SetupError } from "../../worktree/set-up.ts";
import { parseChange } from "../change.ts";
import { harmlessEdits } from "../harmless-edits.ts";
import { cannotRun } from "../read-log.ts";
import { usesChanged } from "../steps/changed.ts";
import { findCheckEdits } from "../steps/controls.ts";
import { findWeakenedTests } from "../weakened-diff.ts";
import { baselineOf, conditionsKey } from "./baseline.ts";
import type { Check, CheckPlan, CheckRun, GateSite } from "./check-run.ts";
import { judgeCheck } from "./judge-check.ts";
import { planBothSides } from "./plans.ts";
import { ScratchTree } from "./scratch-tree.ts";
import { asMustPass, runStrictChecks, standsForStrictChecks } from "./strict-checks.ts";
import { combine, failed, type GateVerdict, ownFailure } from "./verdict.ts";

export interface JudgeOptions {
  /** Skip each check that has passed on exactly this tree, against this base. */
  trustReceipts?: boolean;
  /** A file that the checks' output is appended to. */
  transcript?: string;
  /** From the base to the commit, if the caller has it already. */
  diff?: Diff;
}

/** Judges commits against one base commit, with the checks of `site.settings`. The one way to a verdict. */
export class Gate implements AsyncDisposable {
  readonly #site: GateSite;
  readonly #closing = new AbortController();
  readonly #checks: Check[];
  readonly #tree: ScratchTree;
  readonly #baselines = new Map<string, Promise<CheckRun>>();
  #warming?: Promise<unknown>;

  constructor(
    site: GateSite,
    readonly baseCommit: string,
    /** Run last, unless another check has failed. */
    private readonly strictChecks: StrictCheck[] = [],
  ) {
    const { verify, mustPass } = site.settings;
    this.#site = { ...site, signal: AbortSignal.any([site.signal, this.#closing.signal]) };
    this.#tree = new ScratchTree(this.#site);
    // The settings hold the strict checks too, as one command, for the landing.
    const commands = new Set([
      ...verify,
      ...mustPass.filter((command) => strictChecks.length === 0 || !standsForStrictChecks(command)),
    ]);
    this.#checks = [...commands].map((command) => ({ command, mustPass: mustPass.includes(command) }));
  }

  /** Makes the baselines that need no commit yet. It rejects if the base cannot be checked at all. */
  async checkBase(): Promise<void> {
    const readBase = commitReader(this.#site.workspace.root, this.baseCommit);
    const plans = this.#checks.map((check) => ({ check, plan: planBothSides(check, [], readBase).base }));
    const known = plans.filter(({ check }) => !usesChanged(check.command));
    await Promise.all(known.map(async ({ check, plan }) => refuseUnrunnable(check, await this.#baseline(plan))));
  }

  /** Sets up the worktree for the first check ahead of time, once. It rejects if the base cannot be set up. */
  async warmUp(): Promise<void> {
    if (this.#checks.length > 0) this.#warming ??= this.#prepareTrees();
    await this.#warming;
  }

  async judge(commit: string, { trustReceipts, transcript, diff }: JudgeOptions = {}): Promise<GateVerdict> {
    const site = this.#site;
    const { root } = site.workspace;
    const allow = { own: site.settings.own, testRemoval: site.settings.allowTestRemoval };
    const [{ files, patch }, ...receiptScope] = await Promise.all([
      diff ?? diffBetween(root, this.baseCommit, commit),
      treeOf(root, this.baseCommit),
      treeOf(root, commit),
      conditionsKey(site),
    ]);
    const change = parseChange(patch);
    const readHead = commitReader(root, commit);
    const harmless = harmlessEdits(change);
    const weakened = [
      ...findWeakenedTests(change, allow),
      ...findCheckEdits({
        commands: [...this.#checks.map(({ command }) => command), ...asMustPass(this.strictChecks)],
        changedPaths: touchedPaths(files).filter((path) => !harmless.has(path)),
        readBase: commitReader(root, this.baseCommit),
        readHead,
        own: allow.own,
      }),
    ];
    if (weakened.length > 0) return failed("The change weakens the checks.", weakened);

    await this.#warming?.catch(() => {});
    const verdicts: GateVerdict[] = [];
    for (const check of this.#checks) {
      const receipt = join(cacheFolder(site.workspace, "receipts"), keyOf(receiptScope, check, allow));
      const proven = trustReceipts && isFresh(receipt) ? readRecord<GateVerdict>(receipt) : undefined;
      if (proven) {
        verdicts.push(proven);
        continue;
      }
      const plans = planBothSides(check, files, readHead);
      const baseline = this.#baseline(plans.base);
      const subject = { plans, baseline, baseCommit: this.baseCommit, commit, change, allow, transcript };
      try {
        const verdict = await judgeCheck(site, this.#tree, subject);
        if (verdict.verdict === "pass") writeRecord(receipt, verdict);
        else rmSync(receipt, { force: true });
        verdicts.push(verdict);
      } catch (error) {
        if (!(error instanceof SetupError)) throw error;
        // This throws if the base is no better.
        await baseline;
        return failed("The set-up fails with this change.", [ownFailure("The set-up fails", error.message)]);
      }
    }
    if (this.strictChecks.length > 0 && combine(verdicts).verdict !== "fail") {
      verdicts.push((await runStrictChecks(site, commit, this.strictChecks, transcript)).verdict);
    }
    return combine(verdicts);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([this.#warming, ...this.#baselines.values()]);
    await this.#tree[Symbol.asyncDispose]();
  }

  async #prepareTrees(): Promise<void> {
    await this.#tree.prepare(this.baseCommit);
    if (!this.#checks.some(({ command }) => usesChanged(command))) return;
    // The baseline has to wait for the commit, but will then find this tree among the spares.
    await using forBaseline = new ScratchTree(this.#site);
    await forBaseline.prepare(this.baseCommit);
  }

  #baseline(plan: CheckPlan): Promise<CheckRun> {
    const key = keyOf(plan);
    const baseline = this.#baselines.get(key) ?? baselineOf(this.#site, this.baseCommit, plan);
    this.#baselines.set(key, baseline);
    // It is awaited later, or not at all if the run ends first.
    baseline.catch(() => {});
    return baseline;
  }
}

/** A must-pass check may be a script that the task is to write. */
function refuseUnrunnable({ command, mustPass }: Check, { reports }: CheckRun): void {
  const cause = mustPass ? undefined : reports.map((report) => report && cannotRun(report)).find(Boolean);
  if (!cause) return;
  const hint = "Install what it needs with --setup, or use --must-pass if the task is to create it.";
  throw new UserError(`The check \`${command}\` cannot run on the base. ${cause}`, hint);
}
