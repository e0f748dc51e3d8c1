import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { git } from "../git/git.ts";
import { ownGitDir } from "../git/repository.ts";
import { acquireLock, type Lock, tryLock } from "../process/lock.ts";
import { removeTree } from "../process/remove-tree.ts";
import { listFolder, readIfPresent, replaceFile, unlessMissing } from "../store/files.ts";
import { repositoryLockPath, type Workspace } from "../store/workspace.ts";
import { discardMasters } from "./masters.ts";
import { resetWorktree } from "./reset.ts";

/*
 * Worktrees are numbered slots. One in use is `trees/<n>`; an idle one is unknown to git, and parked with its index in
 * `spare/<n>`. It returns to the same path, because virtual environments and the like record where they were made.
 * A slot is a process's while that holds its lock, and a unit's while `trees/<n>.unit` exists.
 */

export interface Lease extends AsyncDisposable {
  path: string;
  /** Gives the worktree to a unit, until `releaseWorktree`. Disposing then leaves it alone. */
  keepFor(unitFolder: string): void;
}

const MOST_SPARES = 8;

/** A worktree that holds exactly `commit`, detached, and perhaps an earlier set-up's products. */
export async function leaseWorktree(workspace: Workspace, commit: string, signal?: AbortSignal): Promise<Lease> {
  const { path, lock } = takeSlot(workspace);
  try {
    // What is here was a dead process's scratch tree.
    if (existsSync(path)) await discard(workspace, path);
    await register(workspace, path, commit);
    await resetWorktree(path, commit, signal);
  } catch (error) {
    await discard(workspace, path).finally(lock.release);
    throw error;
  }
  let kept = false;
  return {
    path,
    keepFor(unitFolder) {
      replaceFile(claimPath(path), unitFolder);
      kept = true;
      lock.release();
    },
    async [Symbol.asyncDispose]() {
      if (!kept) await park(workspace, path).finally(lock.release);
    },
  };
}

/** Whether the worktree is still this unit's: a slot that it gave back may be another's by now. */
export function isKeptFor(path: string, unitFolder: string): boolean {
  return readIfPresent(claimPath(path)) === unitFolder && existsSync(join(path, ".git"));
}

/** Takes a unit's worktree back. The caller has saved its work. */
export async function releaseWorktree(workspace: Workspace, path: string, unitFolder: string): Promise<void> {
  if (readIfPresent(claimPath(path)) !== unitFolder) return;
  using _lock = await acquireLock(slotLockPath(workspace, basename(path)));
  rmSync(claimPath(path));
  await park(workspace, path);
}

/** Deletes the spares, the masters, and the scratch trees of dead processes. */
export async function emptyPool(workspace: Workspace): Promise<void> {
  await discardMasters(workspace);
  const slots = [...listFolder(treesFolder(workspace)), ...listFolder(sparesFolder(workspace))];
  for (const slot of new Set(slots.map((entry) => entry.replace(/\..*/, "")))) {
    const path = join(treesFolder(workspace), slot);
    using lock = tryLock(slotLockPath(workspace, slot));
    if (lock && !existsSync(claimPath(path))) await discard(workspace, path);
  }
}

function treesFolder({ home }: Workspace): string {
  return join(home, "trees");
}

export function sparesFolder({ home }: Workspace): string {
  return join(home, "spare");
}

function takeSlot(workspace: Workspace): { path: string; lock: Lock } {
  const spares = listFolder(sparesFolder(workspace)).filter((entry) => /^\d+$/.test(entry));
  const entries = new Set(listFolder(treesFolder(workspace)));
  for (let next = 1; ; ) {
    const slot = spares.shift() ?? String(next++);
    const path = join(treesFolder(workspace), slot);
    const lock = entries.has(basename(claimPath(path))) ? undefined : tryLock(slotLockPath(workspace, slot));
    if (lock && !existsSync(claimPath(path))) return { path, lock };
    lock?.release();
  }
}

async function register(workspace: Workspace, path: string, commit: string): Promise<void> {
  {
    using _registry = await lockRegistry(workspace);
    // Forced twice, since a killed `worktree add` leaves its path registered and locked.
    await git(workspace.root, ["worktree", "add", "-q", "-f", "-f", "--no-checkout", "--detach", path, commit]);
  }
  const spare = sparePath(workspace, path);
  if (!existsSync(spare)) return;
  renameSync(join(path, ".git"), join(spare, ".git"));
  renameSync(spare, path);
  unlessMissing(() => renameSync(`${spare}.index`, join(ownGitDir(path), "index")));
}

async function park(workspace: Workspace, path: string): Promise<void> {
  // The index is the first part to arrive, so this also counts the spares that are on their way.
  const isFull = listFolder(sparesFolder(workspace)).filter((entry) => entry.endsWith(".index")).length >= MOST_SPARES;
  // A submodule's own repository lives in the registration, which parking removes.
  if (isFull || existsSync(join(path, ".gitmodules"))) return discard(workspace, path);
  const spare = sparePath(workspace, path);
  try {
    mkdirSync(sparesFolder(workspace), { recursive: true });
    renameSync(join(ownGitDir(path), "index"), `${spare}.index`);
    await unregister(workspace, path);
    rmSync(join(path, ".git"));
    renameSync(path, spare);
  } catch {
    // A spare only saves time: one that was damaged, or that sits on another disk than the repository, is not kept.
    await discard(workspace, path);
  }
}

async function discard(workspace: Workspace, path: string): Promise<void> {
  await unregister(workspace, path);
  const spare = sparePath(workspace, path);
  const notes = listFolder(treesFolder(workspace)).filter((entry) => entry.startsWith(`${basename(path)}.`));
  for (const leftover of [...notes.map((note) => join(treesFolder(workspace), note)), `${spare}.index`, spare, path]) {
    await removeTree(leftover);
  }
}

/** Removes only our own entry: `git worktree prune` would also forget a user's worktree on an unplugged disk. */
async function unregister(workspace: Workspace, path: string): Promise<void> {
  using _registry = await lockRegistry(workspace);
  const registry = join(workspace.gitDir, "worktrees");
  for (const id of listFolder(registry).filter((entry) => entry.startsWith(basename(path)))) {
    const link = readIfPresent(join(registry, id, "gitdir"))?.trimEnd();
    if (link && resolve(registry, id, link) === join(path, ".git")) rmSync(join(registry, id), { recursive: true });
  }
}

/** git reads every worktree's files when it adds or lists one, and fails on those that are half written. */
export function lockRegistry(workspace: Workspace): Promise<Lock> {
  return acquireLock(repositoryLockPath(workspace, "worktrees"));
}

function slotLockPath(workspace: Workspace, slot: string): string {
  return repositoryLockPath(workspace, `tree-${slot}`);
}

function claimPath(path: string): string {
  return `${path}.unit`;
}

function sparePath(workspace: Workspace, path: string): string {
  return join(sparesFolder(workspace), basename(path));
}
