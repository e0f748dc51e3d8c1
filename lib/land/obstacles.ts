import { lstatSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../errors.ts";
import { type ChangedFile, changedFiles, touchedPaths } from "../git/commits.ts";
import { listOf } from "../text.ts";
import { foldersOf } from "../worktree/paths.ts";
import { alteredFiles } from "../worktree/work.ts";

/**
 * Tells what of the user's would be overwritten if a checkout went from `from` to a given tree.
 * `known` are the tracked files that differ from `from`, which git is asked for otherwise, once.
 */
export function obstacleFinder(
  checkout: string | undefined,
  from: string,
  known?: string[],
): (to: string) => Promise<UserError | undefined> {
  let altered = known && Promise.resolve(known);
  return async (to) => {
    if (!checkout) return undefined;
    altered ??= alteredFiles(checkout);
    const [files, edited] = await Promise.all([changedFiles(checkout, from, to), altered]);
    const overwritten = new Set(touchedPaths(files)).intersection(new Set(edited));
    const paths = [...overwritten.union(occupiedPaths(checkout, files))];
    if (paths.length === 0) return undefined;
    const reason = `It would overwrite what is not committed in ${checkout}: ${listOf(paths)}.`;
    return new UserError(reason, "Commit that or move it away, then run the command again.");
  };
}

/** Untracked or ignored files that stand where a change adds a file, or needs a folder. */
function occupiedPaths(checkout: string, files: ChangedFile[]): Set<string> {
  const removed = files.filter(({ status }) => "DR".includes(status));
  // On macOS a name that differs only in case finds the old file.
  const vacated = new Set(
    removed.flatMap(({ oldPath }) => [...foldersOf(oldPath), oldPath]).map((path) => path.toLowerCase()),
  );
  const occupied = new Set<string>();
  for (const { path } of files.filter(({ status }) => "AR".includes(status))) {
    for (const step of [...foldersOf(path), path]) {
      const stats = lstatSync(join(checkout, step), { throwIfNoEntry: false });
      if (stats?.isDirectory() && step !== path) continue;
      if (stats && !vacated.has(step.toLowerCase())) occupied.add(step);
      break;
    }
  }
  return occupied;
}
