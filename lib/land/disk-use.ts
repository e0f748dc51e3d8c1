import { existsSync } from "node:fs";
import { $ } from "zx/core";
import { CACHE_KINDS, cacheFolder } from "../store/cache.ts";
import { runFiles } from "../store/run-files.ts";
import { readStatus } from "../store/run-status.ts";
import { readUnit, unitFolder } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { mastersFolder } from "../worktree/masters.ts";
import { sparesFolder } from "../worktree/pool.ts";
import { worktreeOf } from "../worktree/unit-worktree.ts";
import { cleanableNames } from "./clean.ts";

export interface DiskUse {
  /** `state` is `running`, `landed`, or the last outcome. */
  units: { unit: string; state: string; bytes: number }[];
  spareBytes: number;
  cacheBytes: number;
}

export async function measureDiskUse(workspace: Workspace): Promise<DiskUse> {
  const units: DiskUse["units"] = [];
  for (const name of cleanableNames(workspace)) {
    const unit = readUnit(workspace, name);
    const status = await readStatus(workspace, name);
    const state = status?.live ? "running" : unit?.landed ? "landed" : (status?.result.outcome ?? "never run");
    const folders = [
      runFiles(workspace, name).folder,
      unitFolder(workspace, name),
      unit && worktreeOf(workspace, unit),
    ];
    units.push({ unit: name, state, bytes: await bytesIn(folders) });
  }
  return {
    units,
    spareBytes: await bytesIn([sparesFolder(workspace), mastersFolder(workspace)]),
    cacheBytes: await bytesIn(CACHE_KINDS.map((kind) => cacheFolder(workspace, kind))),
  };
}

async function bytesIn(folders: (string | undefined)[]): Promise<number> {
  const present = folders.filter((folder) => folder && existsSync(folder));
  if (present.length === 0) return 0;
  // A running unit's files come and go, which du reports as a failure beside a good total.
  const lines = (await $({ nothrow: true, quiet: true })`du -skc ${present}`).stdout.trim().split("\n");
  return 1024 * (Number.parseInt(lines.at(-1) ?? "", 10) || 0);
}
