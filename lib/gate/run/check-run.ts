import { copyFileSync, lstatSync, lutimesSync, mkdirSync, rmSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { admit } from "../../process/admission.ts";
import { runScript, type ScriptRun } from "../../process/run-script.ts";
import { cacheFolder, noteLoad, readLoad } from "../../store/cache.ts";
import { readRecord, writeRecord } from "../../store/files.ts";
import { openSandbox, type Site } from "../../worktree/sandbox.ts";
import { alteredFiles } from "../../worktree/work.ts";
import { readLog } from "../read-log.ts";
import type { Report } from "../report.ts";
import type { Step } from "../steps/plan.ts";
import type { StepLog } from "../types.ts";

export interface GateSite extends Site {
  /** Told when a check starts to run, and when it has to wait for the machine or for another process. */
  onActivity?(activity: "checks" | "waiting"): void;
}

export interface Check {
  command: string;
  mustPass: boolean;
}

/** One side of a check. A step is missing where it has nothing to run on that side. */
export interface CheckPlan extends Check {
  steps: (Step | undefined)[];
}

/** One run of all of a check's steps. */
export interface CheckRun {
  /** Holds the logs. */
  folder: string;
  logs: (StepLog | undefined)[];
  reports: (Report | undefined)[];
  /** Tracked files that the check rewrote. */
  altered: string[];
  /** For a baseline: the ids of failures that came and went between its runs. */
  unsteady: string[];
}

/** `run.json` in a run's folder. Paths are relative, since the folder may become a baseline by rename. */
interface StoredRun {
  logs: (StepLog | null)[];
  altered: string[];
  unsteady?: string[];
}

/** Runs every step, whatever the earlier ones did, into a new folder of the cache. */
export async function runCheck(site: GateSite, worktree: string, { command, steps }: CheckPlan): Promise<CheckRun> {
  const { workspace, settings, signal } = site;
  const folder = join(cacheFolder(workspace, "runs"), crypto.randomUUID());
  const logs: StoredRun["logs"] = [];
  mkdirSync(folder, { recursive: true });
  try {
    using room = await admitCheck(site, command);
    await using sandbox = await openSandbox(site, worktree);
    site.onActivity?.("checks");
    const spent = { cpuMs: 0, wallMs: 0 };
    for (const [index, step] of steps.entries()) {
      if (!step) {
        logs.push(null);
        continue;
      }
      const path = `${index}.log`;
      const timeoutMs = Math.max(1, Math.round(settings.checkTimeout - spent.wallMs));
      for (const report of reportFiles(step, worktree)) lutimesSync(report, 0, 0);
      const { exit, timedOut, cpuMs, wallMs } = await runScript(step.script, sandbox, {
        logPath: join(folder, path),
        timeoutMs,
        signal,
      });
      spent.cpuMs += cpuMs;
      spent.wallMs += wallMs;
      logs.push({ path, exit, timedOut, root: worktree, reports: keepReports(step, index, worktree, folder) });
    }
    room.noteSpent(spent);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
  const stored: StoredRun = { logs, altered: await alteredFiles(worktree) };
  writeRecord(join(folder, "run.json"), stored);
  return readStoredRun(folder, stored);
}

/** Waits until the machine has room for what this command needed before. Tell `noteSpent` what it needed this time. */
export async function admitCheck(
  { workspace, settings, signal, onActivity }: GateSite,
  command: string,
): Promise<Disposable & { noteSpent(spent: Pick<ScriptRun, "cpuMs" | "wallMs">): void }> {
  const room = await admit({
    load: () => readLoad(workspace, command),
    alone: settings.serialChecks,
    signal,
    onWait: () => onActivity?.("waiting"),
    onIdle: (load) => noteLoad(workspace, command, load),
  });
  return {
    ...room,
    noteSpent: ({ cpuMs, wallMs }) =>
      noteLoad(workspace, command, { cores: cpuMs / Math.max(1, wallMs), isLowerBound: room.wasCrowded() }),
  };
}

/** A run that was kept in `folder`, if there is one. */
export async function loadCheckRun(folder: string): Promise<CheckRun | undefined> {
  const stored = readRecord<StoredRun>(join(folder, "run.json"));
  return stored && readStoredRun(folder, stored);
}

export function noteUnsteady(run: CheckRun, unsteady: string[]): CheckRun {
  const path = join(run.folder, "run.json");
  writeRecord(path, { ...readRecord<StoredRun>(path), unsteady });
  return { ...run, unsteady };
}

export function discardCheckRun({ folder }: Pick<CheckRun, "folder">): void {
  rmSync(folder, { recursive: true, force: true });
}

async function readStoredRun(folder: string, stored: StoredRun): Promise<CheckRun> {
  const inFolder = (name: string): string => join(folder, name);
  const logs = stored.logs.map((log) =>
    log ? { ...log, path: inFolder(log.path), reports: log.reports?.map(inFolder) } : undefined,
  );
  const reports = await Promise.all(logs.map((log) => log && readLog(log)));
  return { folder, logs, reports, altered: stored.altered, unsteady: stored.unsteady ?? [] };
}

function reportFiles({ reports }: Step, worktree: string): string[] {
  const paths = reports.map((path) => resolve(worktree, path));
  return paths.filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile());
}

/** A report that was committed, or left by an earlier step or run, was dated 1970 before this step began. */
function keepReports(step: Step, stepIndex: number, worktree: string, folder: string): string[] {
  const written = reportFiles(step, worktree).filter((path) => lstatSync(path).mtimeMs > 0);
  return written.map((path, index) => {
    const name = `${stepIndex}.report-${index}${extname(path)}`;
    copyFileSync(path, join(folder, name));
    return name;
  });
}
