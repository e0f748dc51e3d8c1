import { lstatSync, readFileSync, readlinkSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { changedFiles, touchedPaths } from "../git/commits.ts";
import { git, gitList } from "../git/git.ts";
import { checkedOutBytes } from "../git/repository.ts";
import { machineFolder } from "../process/machine.ts";

type Span = Record<"from" | "to", string>;

/**
 * Takes back a checkout from `from` to `to` that stopped half-way, as on a full disk. Only a file that is missing, or
 * holds the new content or the start of it, is git's doing. Anything else is the user's, and stays.
 */
export async function rollBackFiles(checkout: string, { from, to }: Span): Promise<void> {
  const restore: string[] = [];
  for (const path of touchedPaths(await changedFiles(checkout, from, to))) {
    const [before, now] = [checkedOutBytes(checkout, from, path), bytesAt(join(checkout, path))];
    if (now && before?.equals(now)) continue;
    if (now && ![checkedOutBytes(checkout, to, path), before].some((whole) => startsWith(whole, now))) continue;
    // Removing all first makes room for the old files.
    if (now) removeWithEmptyFolders(checkout, path);
    if (before) restore.push(path);
  }
  if (restore.length === 0) return;
  const env = { GIT_INDEX_FILE: join(machineFolder(), `index-${crypto.randomUUID()}`) };
  try {
    await git(checkout, ["read-tree", from], { env });
    await git(checkout, ["checkout-index", "-z", "--stdin"], { env, input: restore.join("\0"), outlive: true });
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

/** For a move that wrote the index but not the branch. */
export async function rollBackIndex(checkout: string, { from, to }: Span): Promise<void> {
  const stagedAgainst = async (commit: string): Promise<Set<string>> =>
    new Set(await gitList(checkout, ["diff-index", "--cached", "--name-only", "-z", commit]));
  const moved = (await stagedAgainst(from)).difference(await stagedAgainst(to));
  if (moved.size === 0) return;
  const reset = ["--literal-pathspecs", "reset", "--quiet", from, "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git(checkout, reset, { input: [...moved].join("\0"), outlive: true });
}

function bytesAt(path: string): Buffer | undefined {
  try {
    return lstatSync(path).isSymbolicLink() ? readlinkSync(path, "buffer") : readFileSync(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

function startsWith(whole: Buffer | undefined, start: Buffer): boolean {
  return whole?.subarray(0, start.length).equals(start) ?? false;
}

function removeWithEmptyFolders(checkout: string, path: string): void {
  rmSync(join(checkout, path));
  try {
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) rmdirSync(join(checkout, folder));
  } catch {
    // The first folder that holds something else ends it.
  }
}
