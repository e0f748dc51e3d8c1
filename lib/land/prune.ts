import { existsSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { MEGABYTE } from "../config/text-file.ts";
import { tryLock } from "../process/lock.ts";
import { CACHE_KINDS, cacheFolder, isFresh } from "../store/cache.ts";
import { listFolder, replaceFile } from "../store/files.ts";
import { earlierRunsFolder, runFiles } from "../store/run-files.ts";
import { latestSession, sessionsFolder } from "../store/sessions.ts";
import { listUnits, type Unit, unitLockPath } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";

const HOUR_MS = 3_600_000;
const KEEP_LANDED_MS = 7 * 24 * HOUR_MS;
const MOST_BASELINE_BYTES = 512 * MEGABYTE;
const RUNS_WITH_LOGS = 5;

/** Prunes at most once an hour. It is housekeeping, so a failure is left for `clean` to report. */
export async function pruneIfDue(workspace: Workspace): Promise<void> {
  const stamp = join(workspace.home, "pruned");
  if (Date.now() - modifiedAt(stamp) < HOUR_MS) return;
  try {
    replaceFile(stamp, "");
    await prune(workspace);
  } catch {}
}

/** Bounds what grows with use: caches, and the logs and conversations of old runs. Results and work stay. */
export async function prune(workspace: Workspace): Promise<void> {
  const expired = CACHE_KINDS.flatMap((kind) => pathsIn(cacheFolder(workspace, kind))).filter((path) => !isFresh(path));
  await removeAll(expired);
  await removeAll(surplusBaselines(workspace));
  for (const unit of listUnits(workspace)) {
    const old = oldLogs(workspace, unit);
    using lock = old.length > 0 ? tryLock(unitLockPath(workspace, unit.name)) : undefined;
    if (lock) await removeAll(old);
  }
}

function surplusBaselines(workspace: Workspace): string[] {
  const dated = pathsIn(cacheFolder(workspace, "baselines")).map((path) => ({ path, at: modifiedAt(path) }));
  let bytes = 0;
  return dated
    .sort((a, b) => b.at - a.at)
    .map(({ path }) => path)
    .filter((folder, index) => {
      for (const file of pathsIn(folder)) bytes += Bun.file(file).size;
      return index > 0 && bytes > MOST_BASELINE_BYTES;
    });
}

function oldLogs(workspace: Workspace, { name, landed }: Unit): string[] {
  const isLongLanded = landed && Date.now() - landed.at > KEEP_LANDED_MS;
  const oldRuns = (folder: string): string[] =>
    listFolder(folder)
      .sort((a, b) => Number(b) - Number(a))
      .slice(isLongLanded ? 0 : RUNS_WITH_LOGS)
      .map((run) => join(folder, run));
  const logs = oldRuns(earlierRunsFolder(workspace, name))
    .flatMap(pathsIn)
    .filter((path) => !path.endsWith("/result.json"));
  const sessions = oldRuns(sessionsFolder(workspace, name));
  const { events, verifyLog } = runFiles(workspace, name);
  if (isLongLanded) return [...logs, ...sessions, ...[events, verifyLog].filter(existsSync)];
  // Each conversation is a fork of the one before, so the latest holds them all.
  return [...logs, ...sessions.filter((folder) => !latestSession(workspace, name)?.startsWith(`${folder}/`))];
}

function pathsIn(folder: string): string[] {
  return listFolder(folder).map((entry) => join(folder, entry));
}

function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

async function removeAll(paths: string[]): Promise<void> {
  for (const path of paths) await rm(path, { recursive: true, force: true });
}
