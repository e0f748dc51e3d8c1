import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Lock, tryLock } from "../process/lock.ts";
import { runFiles } from "./run-files.ts";
import { recordDeath } from "./run-status.ts";
import { unitLockPath } from "./units.ts";
import type { Workspace } from "./workspace.ts";

const POLL_MS = 20;
/** Whoever records a driver's death looks like a run for a moment. */
const SIGHTINGS_OF_A_RUN = 12;

/** Takes a name's lock, waiting for a landing or a clean-up but not for a run: then it is undefined. `signal` ends only the wait. */
export async function lockUnlessLive(
  workspace: Workspace,
  name: string,
  signal?: AbortSignal,
): Promise<Lock | undefined> {
  const { progress, resultText } = runFiles(workspace, name);
  for (let sightings = 0; sightings < SIGHTINGS_OF_A_RUN; await sleep(POLL_MS)) {
    const lock = tryLock(unitLockPath(workspace, name));
    if (lock) {
      // A dead driver's leftovers could still be writing to the worktree.
      await recordDeath(workspace, name).catch((error) => {
        lock.release();
        throw error;
      });
      return lock;
    }
    signal?.throwIfAborted();
    if (existsSync(progress) && !existsSync(resultText)) sightings++;
  }
  return undefined;
}
