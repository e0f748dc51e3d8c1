import { mkdirSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { $, type Shell } from "zx/core";
import { acquireLock, tryLock } from "../process/lock.ts";
import { markVariables } from "../process/marks.ts";
import { removeTree } from "../process/remove-tree.ts";
import { isFresh } from "../store/cache.ts";
import { listFolder, replaceFile, unlessMissing } from "../store/files.ts";
import { repositoryLockPath, type Workspace } from "../store/workspace.ts";
import { isFreeSpot } from "./paths.ts";
import { areUntouched, forgetProducts, isCurrent, readProducts, recordProducts } from "./products.ts";
import type { Site } from "./sandbox.ts";

/*
 * A master is an untouched copy of what a slow install made, from which other worktrees get theirs. For each key,
 * `masters/<key>/` holds either `files` and their record, or `unfit` if every worktree has to install for itself.
 */

const QUICK_INSTALL_MS = 1500;
const MOST_MASTERS = 3;

/** Bun, pnpm and uv link from a store, sooner than a copy. A virtual environment cannot move. */
export function isWorthCopying(command: string): boolean {
  return !/\b(bun|pnpm|uv|poetry|pipenv|venv)\b/.test(command);
}

/** Copies the key's master into the worktree, or else calls `install`. Of those who come at once, only the first installs. */
export async function copyOrInstall(
  site: Site,
  worktree: string,
  key: string,
  install: () => Promise<void>,
): Promise<void> {
  const folder = join(mastersFolder(site.workspace), key);
  {
    using _lock = await acquireLock(lockPath(site.workspace, key), site.signal);
    if (!isCurrent(readProducts(join(folder, "files"))) && !isFresh(join(folder, "unfit"))) {
      await discardMasters(site.workspace, MOST_MASTERS - 1);
      return await installAndKeep(site, worktree, folder, install);
    }
  }
  if (!(await copyMaster(site, folder, worktree))) await install();
}

/** Deletes all but the `kept` last used, and none that is being made. */
export async function discardMasters(workspace: Workspace, kept = 0): Promise<void> {
  const folder = mastersFolder(workspace);
  const usedAt = (key: string): number => statSync(join(folder, key), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  for (const key of listFolder(folder)
    .sort((a, b) => usedAt(b) - usedAt(a))
    .slice(kept)) {
    using lock = tryLock(lockPath(workspace, key));
    if (lock) await removeTree(join(folder, key));
  }
}

export function mastersFolder({ home }: Workspace): string {
  return join(home, "masters");
}

async function installAndKeep(
  site: Site,
  worktree: string,
  folder: string,
  install: () => Promise<void>,
): Promise<void> {
  const startedAt = Date.now();
  await install();
  const installMs = Date.now() - startedAt;
  const products = readProducts(worktree);
  const files = join(folder, "files");
  await removeTree(folder);
  if (products?.scope === "inputs" && installMs > QUICK_INSTALL_MS && (await canMove(site, worktree, products.paths))) {
    // A copy that is no quicker than the install is of no use.
    const inTime = AbortSignal.any([site.signal, AbortSignal.timeout(installMs)]);
    if (await copy({ ...site, signal: inTime }, worktree, files, products.paths))
      return recordProducts(files, products);
  }
  await removeTree(folder);
  site.signal.throwIfAborted();
  replaceFile(join(folder, "unfit"), "");
}

/** It takes no lock, so that copies run side by side. A master that was deleted meanwhile shows at the end. */
async function copyMaster(site: Site, folder: string, worktree: string): Promise<boolean> {
  const files = join(folder, "files");
  const products = readProducts(files);
  unlessMissing(() => utimesSync(folder, new Date(), new Date()));
  const targets = products?.paths.map((path) => join(worktree, withoutSlash(path))) ?? [];
  if (!products || !targets.every(isFreeSpot)) return false;

  if ((await copy(site, files, worktree, products.paths)) && areUntouched(files, products)) {
    recordProducts(worktree, products);
    return true;
  }
  for (const target of targets) await removeTree(target);
  site.signal.throwIfAborted();
  forgetProducts(files);
  return false;
}

/** What names its own worktree, as a virtual environment does, would lead a copy to another unit's files. */
async function canMove(site: Site, worktree: string, paths: string[]): Promise<boolean> {
  if (paths.length === 0) return false;
  const names = paths.map((path) => `./${withoutSlash(path)}`);
  const $$ = shellIn(site, worktree);
  const [mentions, absoluteLinks] = await Promise.all([
    $$`grep -r -q -F -D skip -e ${worktree} ${names}`,
    $$`find ${names} -type l -lname '/*'`,
  ]);
  return mentions.exitCode === 1 && absoluteLinks.ok && !absoluteLinks.stdout;
}

async function copy(site: Site, from: string, to: string, paths: string[]): Promise<boolean> {
  for (const path of paths.map(withoutSlash)) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    if (site.signal.aborted || !(await shellIn(site, "/")`cp -a ${join(from, path)} ${join(to, path)}`).ok)
      return false;
  }
  return true;
}

function shellIn({ signal, marks }: Site, cwd: string): Shell {
  const env = { PATH: process.env.PATH, ...markVariables(...marks) };
  return $({ cwd, env, signal, prefix: "exec ", nothrow: true, quiet: true });
}

function withoutSlash(path: string): string {
  return path.replace(/\/$/, "");
}

/** Lock files can never be deleted safely, so keys share a bounded set of them. */
function lockPath(workspace: Workspace, key: string): string {
  return repositoryLockPath(workspace, `master-${key.slice(0, 2)}`);
}
