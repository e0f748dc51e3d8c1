import { basename } from "node:path";
import { listProcesses, type ProcessWords } from "../process/process-table.ts";
import { readRecord } from "./files.ts";
import { hasJobLanded, isDueInJob, isTaskOfJob, unitsOfJob } from "./jobs.ts";
import { unlessRefused } from "./refusals.ts";
import { listRunNames, type Progress, runFiles } from "./run-files.ts";
import { type RunStatus, readResult, readStatus } from "./run-status.ts";
import { RunWatcher } from "./run-watcher.ts";
import { checkUnitName, readUnit } from "./units.ts";
import type { Workspace } from "./workspace.ts";

/** A look at one name. `missing` is final; `awaited` means that it may still start. */
export type Sighting = RunStatus | { name: string; absent: "awaited" | "missing" };

export interface FollowOptions {
  wantsEvents?: boolean;
  /** With a job, also look at each of its units that has run. */
  withTasks?: boolean;
  /** Epoch milliseconds after which no further look is taken. */
  deadline?: number;
}

/** For a command that is started at about the same time as the launch. */
const START_GRACE_MS = 10_000;
const RESTART_GRACE_MS = 3000;
/** A start that was refused so shortly before is most likely the one that we were called to follow. */
const REFUSAL_MEMORY_MS = 5000;

/**
 * Looks at the names again and again, and yields those that have not been seen to end, until none is left.
 * With no names it follows everything that has not landed, and whatever starts meanwhile.
 */
export async function* followRuns(
  workspace: Workspace,
  names: string[],
  options: FollowOptions = {},
): AsyncGenerator<Sighting[]> {
  const { wantsEvents, withTasks, deadline = Number.POSITIVE_INFINITY } = options;
  for (const name of names) checkUnitName(name);
  using watcher = new RunWatcher(workspace, wantsEvents);
  const startedAt = Date.now();
  const passedOver = new Set(
    names.length > 0 ? [] : listRunNames(workspace).filter((name) => isHistory(workspace, name)),
  );
  const ended = new Set<string>();
  const open = (): string[] =>
    [...new Set(names.length > 0 ? names : listRunNames(workspace))].filter(
      (name) => !ended.has(name) && !passedOver.has(name) && (names.length > 0 || !isTaskOfJob(workspace, name)),
    );

  for (;;) {
    const waitedMs = Date.now() - startedAt;
    const starters = waitedMs < RESTART_GRACE_MS ? listStarters() : [];
    const sightings = await Promise.all(
      open().map(async (name): Promise<Sighting> => {
        const status = await readStatus(workspace, name);
        // A result from before we came is the last run's, if the next is only just starting.
        const isStale =
          status && !status.live && status.result.endedAt < startedAt && isRestarting(workspace, name, starters);
        const isDue = !status?.live && isDueInJob(workspace, name);
        if (status?.live) return status;
        if (status && !isStale && !isDue) {
          return { ...status, result: unlessRefused(workspace, status.result, startedAt - REFUSAL_MEMORY_MS) };
        }
        return { name, absent: isStale || isDue || waitedMs < START_GRACE_MS ? "awaited" : "missing" };
      }),
    );
    for (const sighting of sightings) if (hasEnded(sighting)) ended.add(sighting.name);
    const taskNames = withTasks ? sightings.flatMap(({ name }) => unitsOfJob(workspace, name)) : [];
    const tasks = (await Promise.all(taskNames.map((name) => readStatus(workspace, name)))).flatMap(
      (task) => task ?? [],
    );
    yield [...sightings, ...tasks];

    const starting = starters.flatMap(({ words }) => words);
    const mayStillStart = names.length === 0 && starting.length > 0 && starting.every((word) => !ended.has(word));
    if ((open().length === 0 && !mayStillStart) || Date.now() >= deadline) return;
    await watcher.sleep(
      [...open(), ...tasks.filter(({ live }) => live).map(({ name }) => name)],
      deadline - Date.now(),
    );
  }
}

export function hasEnded(sighting: Sighting): boolean {
  return "absent" in sighting ? sighting.absent === "missing" : !sighting.live;
}

function isHistory(workspace: Workspace, name: string): boolean {
  const unit = readUnit(workspace, name);
  if (unit) return unit.landed !== undefined || unit.gitDir !== workspace.gitDir;
  const result = readResult(runFiles(workspace, name));
  const isOldFailedLaunch =
    result?.outcome === "ERROR" && result.usage.turns === 0 && result.endedAt < Date.now() - START_GRACE_MS;
  return hasJobLanded(workspace, name) || isOldFailedLaunch || "commit" in (result?.landing ?? {});
}

/** Each `launch` or `continue` process, with its arguments. One that is younger than us has not touched a file yet. */
function listStarters(): ProcessWords[] {
  return listProcesses("cmdline").flatMap(({ pid, words }) => {
    const verb = words.findIndex((word) => /^(launch|continue)(\.ts)?$/.test(basename(word)));
    return verb > 0 ? { pid, words: words.slice(verb + 1) } : [];
  });
}

/** The last run's own driver does not count: it lives on for a moment after its result. */
function isRestarting(workspace: Workspace, name: string, starters: ProcessWords[]): boolean {
  const lastDriver = readRecord<Progress>(runFiles(workspace, name).progress)?.pid;
  // The unit comes first, unless flags do. Later words may name other units, as --base does.
  const starts = (words: string[]): boolean => (words[0]?.startsWith("-") ? words.includes(name) : words[0] === name);
  return starters.some(({ pid, words }) => pid !== lastDriver && starts(words));
}
