import { readTerms } from "../../land/candidate.ts";
import { landUnits } from "../../land/land.ts";
import { isRefusal, type Landing, type LandOptions, refusal } from "../../land/landing.ts";
import { withParents } from "../../land/stack.ts";
import { readJobGraph, readJobRecord, readTaskRecord, type TaskRecord } from "../../store/jobs.ts";
import type { Conclusion } from "../../store/result.ts";
import type { Run } from "../../store/run.ts";
import { lockUnlessLive } from "../../store/unit-lock.ts";
import { readUnit } from "../../store/units.ts";
import type { Workspace } from "../../store/workspace.ts";
import { listOf } from "../../text.ts";

interface NameOptions extends LandOptions {
  /** A job whose lock the caller holds. */
  ownJob?: string;
}

/** What was asked to land: a job with its writers, or one unit. */
interface LandingRequest {
  name: string;
  isJob: boolean;
  /** All that would land with it, parents first. */
  units: string[];
  /** The jobs that those belong to. */
  jobs: string[];
}

/**
 * `landUnits` for names that may be jobs, their tasks, or units that are stacked on those. A job lands whole or not at
 * all, and any work of a job only after the job's integrated checks.
 */
export async function landNames(workspace: Workspace, names: string[], options: NameOptions): Promise<Landing[]> {
  const wishes = [...new Set(names)].map((name) => wishFor(workspace, name));
  if (wishes.every(({ isJob, jobs }) => !isJob && jobs.length === 0)) return landUnits(workspace, names, options);

  // While we hold a job's lock, none of its tasks can be continued.
  using locks = new DisposableStack();
  const live = new Set<string>();
  for (const job of [...new Set(wishes.flatMap(({ jobs }) => jobs))].sort()) {
    if (job !== options.ownJob && !locks.use(await lockUnlessLive(workspace, job, options.signal))) live.add(job);
  }

  const landings: Landing[] = [];
  const cleared: LandingRequest[] = [];
  for (const wish of wishes) {
    const answer = answerWithoutLanding(workspace, wish, live, options);
    if (answer) landings.push(answer);
    else cleared.push(wish);
  }
  if (options.squash && landings.some(isRefusal)) return landings;
  const isOneCommit = options.squash || options.subject || options.body;
  for (const group of Map.groupBy(cleared, ({ jobs }) => (isOneCommit ? "" : jobs.join())).values()) {
    landings.push(...(await landTogether(workspace, group, options)));
  }
  return landings;
}

/** Lands a unit or a job as the last step of a run, and answers as its result does. Undefined if nothing changed. */
export async function landInRun(
  workspace: Workspace,
  run: Run,
  name: string,
  options: Partial<NameOptions>,
): Promise<Conclusion["landing"]> {
  run.setState("LANDING");
  run.setActivity("landing");
  const landings = await landNames(workspace, [name], {
    signal: run.signal,
    onActivity: run.setActivity.bind(run),
    ...options,
  });
  const refused = landings.find(isRefusal);
  if (refused) {
    const { unit, reason, hint, exitCode } = refused;
    return { refusal: `${unit === name ? "" : `${unit}: `}${reason} ${hint}`, exitCode };
  }
  // Some of a job's units may have landed earlier, so the last in order need not be the newest.
  const units = readUnit(workspace, name) ? [name] : landings.map(({ unit }) => unit);
  const landed = units.flatMap((unit) => readUnit(workspace, unit)?.landed ?? []);
  const commit = landed.toSorted((a, b) => a.at - b.at).at(-1)?.commit;
  return commit ? { commit } : undefined;
}

/** For `land --all`, a job's unit stands for the whole job. */
export function byJob(workspace: Workspace, units: string[]): string[] {
  const jobOf = (unit: string): string | undefined =>
    readJobRecord(workspace, readTaskRecord(workspace, unit)?.job ?? "")?.name;
  return [...new Set(units.map((unit) => jobOf(unit) ?? unit))];
}

/** For `land --partial`: a job's writers that have succeeded and are approved, as are all that they build on. */
export function finishedWriters(workspace: Workspace, name: string): string[] {
  const job = readJobRecord(workspace, name);
  if (!job) return [name];
  const hasSucceeded = (unit: string): boolean => readTaskRecord(workspace, unit)?.state === "succeeded";
  const finished = new Set<string>();
  for (const { unit } of job.tasks.filter(({ writes }) => writes)) {
    const { judges = [], parents = [] } = readTaskRecord(workspace, unit)?.landing ?? {};
    if ([unit, ...judges].every(hasSucceeded) && parents.every((parent) => finished.has(parent))) finished.add(unit);
  }
  return [...finished].filter((unit) => readUnit(workspace, unit));
}

function wishFor(workspace: Workspace, name: string): LandingRequest {
  const job = readUnit(workspace, name) ? undefined : readJobRecord(workspace, name);
  const writers = job?.tasks.filter(({ writes, unit }) => writes && readUnit(workspace, unit)).map(({ unit }) => unit);
  const units = withParents(workspace, writers ?? [name]);
  const jobs = [job?.name ?? [], units.flatMap((unit) => readTaskRecord(workspace, unit)?.job ?? [])].flat();
  return { name, isJob: job !== undefined, units, jobs: [...new Set(jobs)] };
}

function answerWithoutLanding(
  workspace: Workspace,
  { name, isJob, units, jobs }: LandingRequest,
  live: Set<string>,
  options: LandOptions,
): Landing | undefined {
  const running = jobs.find((job) => live.has(job));
  if (running) return refusal(name, `The job ${running} is still running.`, `Wait for it: gaffer monitor ${running}`);
  if (!isJob) return undefined;

  const unfinished = readJobGraph(workspace, name)?.tasks.filter(({ state }) => state !== "succeeded") ?? [];
  if (unfinished.length > 0) {
    const reason = `Not all of its tasks have succeeded: ${listOf(unfinished.map(({ id, state }) => `${id} (${state})`))}.`;
    return refusal(name, reason, `See why with gaffer status ${name}, or land those that have with --partial.`);
  }
  if (units.length === 0) return { unit: name, status: "empty" };

  const tasks = pendingTasks(workspace, units);
  const unchecked = tasks.filter(({ outcome, landing }) => outcome !== "VERIFIED" && !landing.isExcused);
  const isVouchedFor =
    tasks.some(({ landing }) => landing.mustPass.length > 0) || readTerms(workspace.root, options).vouches;
  if (unchecked.length === 0 || isVouchedFor || options.unverified) return undefined;
  const hint = `Run gaffer land ${name} --verify CMD, or land it as it is with --unverified.`;
  return refusal(name, `Nothing has checked ${listOf(unchecked.map(({ id }) => id))}.`, hint);
}

function landTogether(workspace: Workspace, wishes: LandingRequest[], options: LandOptions): Promise<Landing[]> {
  const names = wishes.flatMap(({ name, isJob, units }) => (isJob ? units : name));
  if (wishes.every(({ jobs }) => jobs.length === 0)) return landUnits(workspace, names, options);

  const units = [...new Set(wishes.flatMap((wish) => wish.units))];
  const integrated = new Set(pendingTasks(workspace, units).flatMap(({ landing }) => landing.mustPass));
  const hasJob = wishes.some(({ isJob }) => isJob);
  // A part of a job may well fail checks that are meant for the whole.
  const demanded = options.unverified && !hasJob ? [] : integrated;
  const { verify, mustPass = [] } = options.extraChecks ?? {};
  return landUnits(workspace, names, {
    ...options,
    allOrNothing: true,
    squash: options.squash || (wishes.length === 1 && hasJob && Boolean(options.subject || options.body)),
    extraChecks: { verify, mustPass: [...mustPass, ...demanded] },
  });
}

function pendingTasks(workspace: Workspace, units: string[]): TaskRecord[] {
  return units.flatMap((unit) => (!readUnit(workspace, unit)?.landed && readTaskRecord(workspace, unit)) || []);
}
