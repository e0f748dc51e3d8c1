import { lstatSync, readdirSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { CACHE_LIFETIME_MS } from "../store/cache.ts";
import { readRecord, writeRecord } from "../store/files.ts";

/** What a set-up left in a worktree, kept for the next tree that needs the same. */
export interface Products {
  /** Stands for everything that the set-up could have read. */
  key: string;
  /** Whether `key` covers only the manifests, or the whole tree. */
  scope: "inputs" | "tree";
  /** Untracked files, and folders with a closing slash. */
  paths: string[];
  fingerprint: string;
  madeAt: number;
  /** Installed tools may have changed by then. A copy expires with its original. */
  expiresAt?: number;
}

const MOST_PATHS = 500;
const CACHE_FOLDERS = new Set([".cache", ".vite", ".vite-temp", ".vitest", ".tmp", "__pycache__"]);

export function readProducts(worktree: string): Products | undefined {
  return readRecord<Products>(recordPath(worktree));
}

export function recordProducts(worktree: string, products: Omit<Products, "fingerprint" | "madeAt">): void {
  const fingerprint = products.paths.length <= MOST_PATHS && fingerprintOf(worktree, products.paths);
  const madeAt = Date.now();
  if (fingerprint)
    writeRecord(recordPath(worktree), { expiresAt: madeAt + CACHE_LIFETIME_MS, ...products, fingerprint, madeAt });
}

export function isCurrent(products: Products | undefined): boolean {
  return Date.now() < (products?.expiresAt ?? 0);
}

export function forgetProducts(worktree: string): void {
  rmSync(recordPath(worktree), { force: true });
}

/** Whether no file of the products was added, changed or removed since the set-up. Caches written since are deleted. */
export function areUntouched(worktree: string, { paths, fingerprint, madeAt }: Products): boolean {
  return fingerprintOf(worktree, paths, madeAt) === fingerprint;
}

/** Undefined if some of it cannot be read. */
function fingerprintOf(
  worktree: string,
  paths: string[],
  dropCachesAfter = Number.POSITIVE_INFINITY,
): string | undefined {
  const hasher = new Bun.CryptoHasher("sha256");
  const visit = (path: string): void => {
    const stats = lstatSync(path);
    if (!stats.isDirectory()) {
      // The change time cannot be forged, but moves whenever another install links to the same file.
      const changed = stats.nlink === 1 ? stats.ctimeMs : 0;
      hasher.update(`${path}\0${stats.ino} ${stats.size} ${stats.mode} ${stats.mtimeMs} ${changed}\0`);
    } else if (CACHE_FOLDERS.has(basename(path)) && stats.ctimeMs > dropCachesAfter) {
      rmSync(path, { recursive: true });
    } else {
      for (const name of readdirSync(path).sort()) visit(`${path}/${name}`);
    }
  };
  try {
    for (const path of paths) visit(`${worktree}/${path.replace(/\/$/, "")}`);
    return hasher.digest("hex");
  } catch {
    return undefined;
  }
}

function recordPath(worktree: string): string {
  return `${worktree}.products.json`;
}
