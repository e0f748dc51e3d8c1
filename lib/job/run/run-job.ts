import { describeProblem } from "../../config/problems.ts";
import type { Settings } from "../../config/setting-table.ts";
import { settingsFromVariables } from "../../config/settings.ts";
import { type RunOptions, stillRunning, withRun } from "../../driver/run-unit.ts";
import { UserError } from "../../errors.ts";
import type { OwnEvent } from "../../store/events.ts";
import { readJobRecord } from "../../store/jobs.ts";
import type { Conclusion, RunResult } from "../../store/result.ts";
import { conclusionOf, Ending, type Run } from "../../store/run.ts";
import { lockUnlessLive } from "../../store/unit-lock.ts";
import type { Workspace } from "../../store/workspace.ts";
import { artifactDrift } from "../formats/pinned-file.ts";
import type { Job } from "../types.ts";
import { Budget } from "./budget.ts";
import { concludeJob, type JobConclusion, type JobStatus } from "./conclude.ts";
import { copyContext } from "./context.ts";
import { landInRun } from "./landing.ts";
import { Ledger } from "./ledger.ts";
import { type JobTally, listenToUnits, narrateTasks } from "./narration.ts";
import { checkRunnable, createPlan } from "./open.ts";
import type { Crew } from "./perform.ts";
import { readPlan } from "./plan.ts";
import { writeTasks } from "./planning.ts";
import { type ContinueRequest, obey } from "./requests.ts";
import { rebaseJob, reconcile, revise } from "./resume.ts";
import { Scheduler } from "./scheduler.ts";
import { Collision } from "./trees.ts";

export interface JobOptions {
  signal: AbortSignal;
  /** Settings that were given as flags. `maxCost` and `timeout` are for the whole job. */
  flags?: Partial<Settings>;
  /** A pi session file, for the tasks with `inheritContext`. */
  context?: string;
  /** Land all of it, if every task succeeds. */
  land?: boolean;
  /** Spread into the options of every run of a unit. */
  unitOptions?: Partial<RunOptions>;
  /** Told of the events of the job's own run. */
  listener?(event: OwnEvent): void;
  /** Told whenever a task starts or ends. */
  onProgress?(tally: JobTally): void;
  /** Called once the job has a run that `monitor` can follow. */
  onStart?(): void;
}

export interface Resumption {
  /** The job as its file has it now. */
  revised?: Job;
  /** Without one, every task that failed, was stopped or is held goes on. */
  request?: ContinueRequest;
  rebase?: boolean;
}

export interface JobResult extends RunResult {
  status: JobStatus;
}

/** Runs a job to its outcome. It throws only if the job cannot start, and then no model has been called. */
export async function runJob(workspace: Workspace, job: Job, options: JobOptions): Promise<JobResult> {
  const { signal, flags = {}, context } = options;
  using lock = await lockUnlessLive(workspace, job.name, signal);
  if (!lock) throw stillRunning(job.name);
  const warnings = job.warnings.map(describeProblem);
  const plan = await createPlan(workspace, job, { flags, context, signal, warn: (text) => warnings.push(text) });
  const ledger = new Ledger(workspace, plan);
  return (await withRun(workspace, job.name, lock, options, (run) =>
    drive(run, ledger, options, warnings),
  )) as JobResult;
}

/** Goes on with a job. No task that has succeeded runs again, unless something that it rests on has changed. */
export async function resumeJob(
  workspace: Workspace,
  name: string,
  { revised, request = {}, rebase }: Resumption,
  options: JobOptions,
): Promise<JobResult> {
  const { signal, flags = {}, context } = options;
  using lock = await lockUnlessLive(workspace, name, signal);
  if (!lock) throw stillRunning(name);
  const plan = readJobRecord(workspace, name) && readPlan(workspace, name);
  if (!plan) throw new UserError(`There is no job named ${name} to resume.`, "Run its file without --resume.");
  if (revised) checkRunnable(workspace, revised);
  if (flags.base !== undefined && flags.base !== plan.flags.base) {
    throw new UserError("A job keeps the base that it started from.", `To follow it: gaffer continue ${name} --rebase`);
  }

  const warnings = revised?.warnings.map(describeProblem) ?? [];
  const ledger = new Ledger(workspace, plan);
  ledger.replan({
    settings: { ...plan.settings, ...settingsFromVariables(process.env), ...plan.flags, ...flags },
    flags: { ...plan.flags, ...flags },
    context: context
      ? copyContext(workspace, plan.job, { context, warn: (text) => warnings.push(text) })
      : plan.context,
  });
  const prepare = async (run: Run): Promise<void> => {
    await reconcile(ledger);
    if (revised) revise(ledger, revised);
    if (rebase) await rebaseJob(ledger);
    obey(ledger, run, request);
  };
  const body = (run: Run): Promise<Conclusion> => drive(run, ledger, options, warnings, prepare);
  return (await withRun(workspace, name, lock, options, body)) as JobResult;
}

async function drive(
  run: Run,
  ledger: Ledger,
  options: JobOptions,
  warnings: string[],
  prepare?: (run: Run) => Promise<void>,
): Promise<JobConclusion> {
  try {
    for (const warning of warnings) run.warn(warning);
    await prepare?.(run);
    using budget = new Budget(ledger.workspace, run, ledger.plan);
    const crew: Crew = { ledger, run, budget, unitOptions: { listener: listenToUnits(run), ...options.unitOptions } };
    options.onStart?.();
    if (ledger.plan.job.needsPlanner) await writeTasks(crew);
    narrateTasks(ledger, run, options.onProgress);

    const conclusion = await work(crew);
    if (!options.land || conclusion.status !== "succeeded") return conclusion;
    const landing = await landInRun(ledger.workspace, run, run.name, { ownJob: run.name });
    return {
      ...conclusion,
      status: landing && "refusal" in landing ? "failed" : "succeeded",
      hint: undefined,
      landing,
    };
  } catch (error) {
    const reason = run.signal.aborted ? run.signal.reason : error;
    const { hint = `gaffer run ${run.name} --resume`, ...conclusion } = conclusionOf(reason);
    return { ...conclusion, hint, status: reason instanceof Ending ? "cancelled" : "failed" };
  } finally {
    for (const drift of artifactDrift(ledger.plan.job.spec?.artifacts ?? [])) run.warn(drift);
  }
}

async function work(crew: Crew): Promise<JobConclusion> {
  const scheduler = new Scheduler(crew);
  for (;;) {
    crew.run.setActivity("waiting");
    await scheduler.drain();
    crew.run.signal.throwIfAborted();
    try {
      const conclusion = await concludeJob(crew);
      if (scheduler.close()) return conclusion;
    } catch (error) {
      if (!(error instanceof Collision && error.isRepairable)) throw error;
      scheduler.separate(error);
    }
  }
}
