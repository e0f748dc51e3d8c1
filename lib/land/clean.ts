import { existsSync, statfsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { MEGABYTE } from "../config/text-file.ts";
import { UserError } from "../errors.ts";
import { git } from "../git/git.ts";
import { cacheFolder } from "../store/cache.ts";
import { listRunNames, runFiles } from "../store/run-files.ts";
import { lockUnlessLive } from "../store/unit-lock.ts";
import { listUnits, noSuchUnit, readUnit, requireUnit, type Unit, unitFolder } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { listOf } from "../text.ts";
import { emptyPool } from "../worktree/pool.ts";
import { retireUnit, worktreeOf } from "../worktree/unit-worktree.ts";
import { catchUp } from "./intent.ts";
import { prune } from "./prune.ts";
import { withParents } from "./stack.ts";

export type Cleaning =
  | { unit: string; status: "removed" /** Holds the work that had not landed. */; salvage?: string }
  | { unit: string; status: "running" | "kept"; reason: string; hint: string };

const ROOM_TO_SALVAGE_BYTES = 64 * MEGABYTE;

/** This repository's units, and the names that only have a run: jobs, and launches that failed. */
export function cleanableNames(workspace: Workspace): string[] {
  const others = listRunNames(workspace).filter((name) => !readUnit(workspace, name));
  return [...listUnits(workspace).map(({ name }) => name), ...others.sort()];
}

/** Saves each unit's work to a ref and removes all else of it, so that its name is free. Then trims what all units share. */
export async function cleanUnits(workspace: Workspace, names: string[], signal: AbortSignal): Promise<Cleaning[]> {
  for (const name of names) {
    if (readUnit(workspace, name)) requireUnit(workspace, name);
    else if (!existsSync(runFiles(workspace, name).folder)) throw noSuchUnit(name);
  }
  // Both before and after: now it makes room, and the units' worktrees return to the pool.
  await emptyPool(workspace);
  await prune(workspace);

  // The newest first, so that a stack goes from the top.
  const known = cleanableNames(workspace).filter((name) => names.includes(name));
  const cleanings: Cleaning[] = [];
  for (const name of known.toReversed()) cleanings.unshift(await cleanUnit(workspace, name, signal));
  await emptyPool(workspace);
  return cleanings;
}

async function cleanUnit(workspace: Workspace, name: string, signal: AbortSignal): Promise<Cleaning> {
  signal.throwIfAborted();
  using lock = await lockUnlessLive(workspace, name, signal);
  if (!lock) return { unit: name, status: "running", reason: "It is running.", hint: `gaffer stop ${name}` };
  try {
    const salvage = await salvageUnit(workspace, name);
    // The record goes last, so that a killed clean still finds the unit.
    for (const folder of [runFiles(workspace, name).folder, unitFolder(workspace, name)]) {
      await rm(folder, { recursive: true, force: true });
    }
    return { unit: name, status: "removed", salvage };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { unit: name, status: "kept", reason: error.message, hint: error.hint };
  }
}

async function salvageUnit(workspace: Workspace, name: string): Promise<string | undefined> {
  const unit = readUnit(workspace, name);
  if (!unit) return undefined;
  await catchUp(workspace, unit);
  const children = listUnits(workspace)
    .filter((other) => other.parents.includes(name) && withParents(workspace, [other.name]).includes(name))
    .map((child) => child.name);
  if (!unit.landed && children.length > 0) {
    const hint = `Land them first, or remove them too: gaffer clean ${name} ${children.join(" ")}`;
    throw new UserError(`Other units are stacked on it: ${listOf(children)}.`, hint);
  }
  await makeRoom(workspace, unit);
  return retireUnit(workspace, unit);
}

/** Salvaging needs some room. On a full disk, caches go first, and whatever of the unit would not be saved anyway. */
async function makeRoom(workspace: Workspace, unit: Unit): Promise<void> {
  const { bavail, bsize } = statfsSync(workspace.home);
  if (bavail * bsize > ROOM_TO_SALVAGE_BYTES) return;
  const { events, verifyLog } = runFiles(workspace, unit.name);
  const caches = [cacheFolder(workspace, "baselines"), cacheFolder(workspace, "receipts")];
  for (const path of [events, verifyLog, ...caches]) await rm(path, { recursive: true, force: true });
  const worktree = worktreeOf(workspace, unit);
  if (worktree) await git(worktree, ["clean", "-Xdfq"]);
}
