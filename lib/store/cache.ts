import { statSync } from "node:fs";
import { join } from "node:path";
import type { Load } from "../process/admission.ts";
import { keyOf, readRecord, writeRecord } from "./files.ts";
import type { Workspace } from "./workspace.ts";

/** Anything here can be deleted at any time, at the price of running a check again. */
export const CACHE_KINDS = ["baselines", "receipts", "runs", "loads"] as const;

/** No key can cover the toolchain or the date, so an old answer is not trusted. */
export const CACHE_LIFETIME_MS = 24 * 3_600_000;

export function cacheFolder({ home }: Workspace, kind: (typeof CACHE_KINDS)[number]): string {
  return join(home, "cache", kind);
}

export function isFresh(path: string, lifetimeMs: number = CACHE_LIFETIME_MS): boolean {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < lifetimeMs;
}

export function readLoad(workspace: Workspace, command: string): Load | undefined {
  return readRecord<Load>(loadPath(workspace, command));
}

/** One light run, as from a warm build cache, says little of the next, so the figure falls slowly. */
export function noteLoad(workspace: Workspace, command: string, { cores, isLowerBound }: Load): void {
  const before = readLoad(workspace, command) ?? { cores: 0, isLowerBound: true };
  const least = isLowerBound ? before.cores : 0.9 * before.cores;
  const load: Load = { cores: Math.max(cores, least), isLowerBound: isLowerBound && before.isLowerBound };
  writeRecord(loadPath(workspace, command), load);
}

function loadPath(workspace: Workspace, command: string): string {
  return join(cacheFolder(workspace, "loads"), keyOf(command));
}
