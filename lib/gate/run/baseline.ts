import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { treeOf } from "../../git/refs.ts";
import { acquireLock, tryLock } from "../../process/lock.ts";
import { cacheFolder, isFresh } from "../../store/cache.ts";
import { keyOf } from "../../store/files.ts";
import { repositoryLockPath } from "../../store/workspace.ts";
import { listIncluded } from "../../worktree/included.ts";
import { setUpConditions } from "../../worktree/set-up.ts";
import { cannotRun } from "../read-log.ts";
import type { Report } from "../report.ts";
import {
  type CheckPlan,
  type CheckRun,
  discardCheckRun,
  type GateSite,
  loadCheckRun,
  noteUnsteady,
  runCheck,
} from "./check-run.ts";
import { ScratchTree } from "./scratch-tree.ts";

/** A test may have failed by chance, or for want of a service, and would then excuse a change that breaks it. */
const RED_TESTS_LIFETIME_MS = 3_600_000;

/** A check's result on a commit. However many processes ask at once, one makes it. */
export async function baselineOf(site: GateSite, commit: string, plan: CheckPlan): Promise<CheckRun> {
  const { folder, lockPath } = await placeOf(site, commit, plan);
  using _lock = await acquireLock(lockPath, site.signal, () => site.onActivity?.("waiting"));
  const cached = isFresh(folder) && (await loadCheckRun(folder));
  if (cached && (!mayBeChance(cached) || isFresh(folder, RED_TESTS_LIFETIME_MS))) return cached;

  await using tree = new ScratchTree(site);
  using leftovers = new DisposableStack();
  const runOnce = async (): Promise<CheckRun> =>
    leftovers.adopt(await runCheck(site, await tree.prepare(commit), plan), discardCheckRun);
  const first = await runOnce();
  // The user is about to install what was missing.
  if (first.reports.some((report) => report && cannotRun(report))) return first;
  const needsProof = !plan.mustPass && mayBeChance(first) && !first.logs.some((log) => log?.timedOut);
  const run = needsProof ? steadier(first, await runOnce()) : first;
  moveRun(run, folder);
  return { ...run, folder };
}

/** Keeps a passing run as its commit's baseline, which the next unit then gets for nothing. */
export async function adoptAsBaseline(site: GateSite, commit: string, plan: CheckPlan, run: CheckRun): Promise<void> {
  const { folder, lockPath } = await placeOf(site, commit, plan);
  using lock = tryLock(lockPath);
  if (lock && !isFresh(folder)) moveRun(run, folder);
}

export async function forgetBaseline(site: GateSite, commit: string, plan: CheckPlan): Promise<void> {
  const { folder, lockPath } = await placeOf(site, commit, plan);
  using lock = tryLock(lockPath);
  if (lock) discardCheckRun({ folder });
}

/** All that a check's result depends on, besides its tree and its command. */
export async function conditionsKey(site: GateSite): Promise<string> {
  return keyOf(site.settings.checkTimeout, setUpConditions(site, await listIncluded(site.workspace.root)));
}

async function placeOf(site: GateSite, commit: string, plan: CheckPlan): Promise<{ folder: string; lockPath: string }> {
  const { workspace } = site;
  const scripts = plan.steps.map((step) => step?.script);
  const key = keyOf(await treeOf(workspace.root, commit), scripts, plan.mustPass, await conditionsKey(site));
  return {
    folder: join(cacheFolder(workspace, "baselines"), key),
    // Lock files can never be deleted safely, so keys share a bounded set of them.
    lockPath: repositoryLockPath(workspace, `baseline-${key.slice(0, 3)}`),
  };
}

/** A compiler or linter says the same every time. */
function mayBeChance({ reports }: CheckRun): boolean {
  return reports.some((report) => {
    if (!report) return false;
    if (report.failures.length === 0) return report.exit !== 0 && report.tools.length === 0;
    return report.failures.some(
      ({ kind, firm }) => kind === "test" || (kind === "output" && (firm || !report.declared)),
    );
  });
}

/** The better of two runs on one tree, marked with what failed in only one of them. */
function steadier(first: CheckRun, second: CheckRun): CheckRun {
  const reportsOf = ({ reports }: CheckRun): Report[] => reports.filter((report) => report !== undefined);
  const stops = (run: CheckRun): number => reportsOf(run).filter(({ stops, timedOut }) => timedOut || stops[0]).length;
  // What a crash kept from running has not passed.
  if (stops(first) !== stops(second)) return stops(first) < stops(second) ? first : second;
  const idsOf = (run: CheckRun): Set<string> =>
    new Set(reportsOf(run).flatMap(({ failures }) => failures.map(({ id }) => id)));
  const redness = (run: CheckRun): number => idsOf(run).size + reportsOf(run).filter(({ exit }) => exit !== 0).length;
  const unsteady = idsOf(first).symmetricDifference(idsOf(second));
  return noteUnsteady(redness(second) < redness(first) ? second : first, [...unsteady]);
}

function moveRun(run: CheckRun, folder: string): void {
  discardCheckRun({ folder });
  mkdirSync(dirname(folder), { recursive: true });
  renameSync(run.folder, folder);
}
