import type { Settings } from "../../config/setting-table.ts";
import { continueUnit } from "../../driver/continue.ts";
import { launchUnit } from "../../driver/launch.ts";
import { type RunOptions, stillRunning, withRun } from "../../driver/run-unit.ts";
import type { StartPoint } from "../../driver/start-point.ts";
import { UserError } from "../../errors.ts";
import { runStrictChecks } from "../../gate/run/strict-checks.ts";
import { treeOf } from "../../git/refs.ts";
import { isTakenFrom } from "../../store/jobs.ts";
import type { Conclusion, RunResult } from "../../store/result.ts";
import { conclusionOf, type Run } from "../../store/run.ts";
import { latestSession } from "../../store/sessions.ts";
import { lockUnlessLive } from "../../store/unit-lock.ts";
import { readUnit, type Unit } from "../../store/units.ts";
import { paragraphs } from "../../text.ts";
import type { Task } from "../types.ts";
import { Attachments } from "./attachments.ts";
import { briefFor, staleNotice } from "./brief.ts";
import type { Budget } from "./budget.ts";
import type { Ledger } from "./ledger.ts";
import { findSubject, workBefore } from "./review-target.ts";
import { Collision, startOf } from "./trees.ts";
import { profileFor, researchToolsFor, settingsFor } from "./unit-settings.ts";

/** What all the tasks of one run of a job share. */
export interface Crew {
  ledger: Ledger;
  /** The job's own. */
  run: Run;
  budget: Budget;
  unitOptions: Partial<RunOptions>;
}

/** The least that a unit may be allowed, since a limit of 0 is none. */
const LEAST_COST = 1e-9;

/** Gives a task one run of its unit. Apart from a `Collision` before it, whatever goes wrong is that run's outcome. */
export async function performTask(crew: Crew, task: Task, signal: AbortSignal): Promise<RunResult> {
  const { ledger, budget } = crew;
  const name = ledger.unit(task.id);
  if (isTakenFrom(ledger.workspace, ledger.plan.job.name, name)) {
    throw new UserError(
      `The name ${name} has been taken by another unit.`,
      `Land it, then free it: gaffer clean ${name}`,
    );
  }
  return budget.count(name, async () => {
    try {
      return await prepareAndRun(crew, task, signal);
    } catch (error) {
      if (error instanceof Collision && error.isRepairable) throw error;
      return recordOutcome(ledger, task, conclusionOf(signal.aborted ? signal.reason : error));
    }
  });
}

async function prepareAndRun(crew: Crew, task: Task, signal: AbortSignal): Promise<RunResult> {
  const { ledger, run, unitOptions } = crew;
  const { workspace, plan } = ledger;
  const name = ledger.unit(task.id);
  const { orders = {} } = ledger.record(task.id);
  const settings = currentSettings(crew, task);
  const start = await startOf(ledger, task.id);
  const subject = task.review
    ? await findSubject(ledger, task.review, signal)
    : workBefore(ledger, task, start.baseCommit);
  if (subject) start.baseCommit = subject.to;

  let evidence: string | undefined;
  if (task.kind !== "writer" && task.evidenceChecks.length > 0) {
    const site = { workspace, settings, signal, marks: [run.mark] };
    const { verdict: gate, transcript } = await runStrictChecks(site, start.baseCommit, task.evidenceChecks);
    if (gate.verdict !== "pass") {
      return recordOutcome(ledger, task, { outcome: "VERIFY-FAILED", summary: gate.reason, gate });
    }
    evidence = transcript;
  }

  const attachments = new Attachments();
  const brief = await briefFor(ledger, task, { attachments, subject, evidence });
  const tools = [
    ...attachments.tools,
    ...(await researchToolsFor(workspace, plan, task)),
    ...(unitOptions.tools ?? []),
  ];
  // From here on the unit itself remembers its orders, and a kill must not have them given twice.
  const onStart = (): void => {
    if (ledger.state(task.id) === "running") ledger.update(task.id, { orders: undefined });
    unitOptions.onStart?.();
  };
  const options: RunOptions = { ...unitOptions, tools, signal, onStart };

  const unit = readUnit(workspace, name);
  const hasMoved = unit !== undefined && !(await startsAt(ledger, unit, start));
  // A reader has no work to keep, and its conversation would show files as they no longer are.
  const isOutdated = task.kind !== "writer" && (hasMoved || orders.isStale);
  const neverBegan =
    !latestSession(workspace, name) && !unit?.queue?.job && ledger.record(task.id).change === undefined;
  if (!unit || orders.startsOver || isOutdated || neverBegan) {
    const profile = profileFor(plan, task);
    const edits = task.edits.length > 0 ? task.edits : undefined;
    const launch = { name, task: paragraphs(brief, orders.prompt), settings, profile, edits, start };
    return launchUnit(workspace, { ...launch, group: plan.job.name, replaces: true }, options);
  }

  // Checking QA's work again would leave it without a verdict.
  const needsNotice = orders.isStale || (task.qaOf && !orders.prompt && ledger.record(task.id).report);
  const prompt = paragraphs(needsNotice && staleNotice(ledger, task, attachments), orders.prompt) || undefined;
  const continuation = { prompt, fresh: orders.fresh, overrides: settings, rebase: hasMoved && start.baseCommit };
  // With overrides it never steers.
  return (await continueUnit(workspace, name, continuation, options)) as RunResult;
}

function currentSettings({ ledger, budget }: Crew, task: Task): Settings {
  const { overrides, cost } = ledger.record(task.id);
  const settings = { ...settingsFor(ledger.plan, task), ...overrides };
  const left = Math.min(budget.left, (settings.maxCost ?? Number.POSITIVE_INFINITY) - cost);
  return { ...settings, maxCost: Number.isFinite(left) ? Math.max(LEAST_COST, Number(left.toFixed(6))) : undefined };
}

/** By tree, since the same work is combined into another commit each time. */
async function startsAt({ workspace }: Ledger, unit: Unit, start: StartPoint): Promise<boolean> {
  const [was, is] = await Promise.all([unit, start].map(({ baseCommit }) => treeOf(workspace.root, baseCommit)));
  return was === is;
}

/** A run without a worker, so that the task's name answers `monitor` and `status` like any other. */
async function recordOutcome(ledger: Ledger, { id }: Task, conclusion: Conclusion): Promise<RunResult> {
  const name = ledger.unit(id);
  using lock = await lockUnlessLive(ledger.workspace, name);
  if (!lock) throw stillRunning(name);
  return await withRun(ledger.workspace, name, lock, {}, async () => conclusion);
}
