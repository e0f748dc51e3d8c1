import { join } from "node:path";
import type { Mark } from "../process/marks.ts";
import { listFolder, readIfPresent, readRecord, replaceFile, writeRecord } from "./files.ts";
import { type Activity, type RunResult, renderResult, type Usage } from "./result.ts";
import { checkUnitName, isUnitName, unitFolder } from "./units.ts";
import type { Workspace } from "./workspace.ts";

/** `run.json`: a run as it stands. */
export interface Progress {
  run: number;
  pid: number;
  /** Carried by every process of the run. */
  mark: Mark;
  startedAt: number;
  /** The last line of `state.txt`. */
  state: string;
  activity: Activity;
  usage: Usage;
  /** The command that goes on after the driver's death, if it is not the one that started it. */
  restart?: string;
}

const FILES = {
  events: "events.jsonl",
  state: "state.txt",
  activity: "activity.jsonl",
  progress: "run.json",
  verifyLog: "verify.log",
  verified: "verify.ok",
  result: "result.json",
  resultText: "result.txt",
  inbox: "inbox",
  stop: "stop",
};

export type RunFiles = Record<keyof typeof FILES | "folder", string>;

export function runFiles({ work }: Workspace, name: string): RunFiles {
  checkUnitName(name);
  const folder = join(work, `out-${name}`);
  const paths = Object.entries(FILES).map(([key, file]) => [key, `${folder}/${file}`]);
  return { folder, ...Object.fromEntries(paths) };
}

/** Everything that has run: units, jobs, and launches that failed before there was a unit. */
export function listRunNames({ work }: Workspace): string[] {
  const names = listFolder(work).map((entry) => (entry.startsWith("out-") ? entry.slice("out-".length) : ""));
  return names.filter(isUnitName);
}

/** Holds one numbered folder for each earlier run. */
export function earlierRunsFolder(workspace: Workspace, name: string): string {
  return join(unitFolder(workspace, name), "runs");
}

/** Oldest first. `since` is when a unit or job was made, as the name may have been another's before. */
export function earlierResults(workspace: Workspace, name: string, since = 0): RunResult[] {
  const folder = earlierRunsFolder(workspace, name);
  const results = listFolder(folder).flatMap((run) => readRecord<RunResult>(join(folder, run, FILES.result)) ?? []);
  return results.filter(({ endedAt }) => endedAt >= since).sort((a, b) => a.run - b.run);
}

/** The commit that passed the gate in the current run. */
export function verifiedCommit(workspace: Workspace, name: string): string | undefined {
  return readIfPresent(runFiles(workspace, name).verified)?.trim();
}

export function writeResult(files: RunFiles, result: RunResult): void {
  writeRecord(files.result, result);
  replaceFile(files.resultText, renderResult(result));
}
