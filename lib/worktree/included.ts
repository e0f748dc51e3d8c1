import { cpSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../config/text-file.ts";
import { gitList, tryGit } from "../git/git.ts";
import { isFreeSpot } from "./paths.ts";

/** The primary checkout's ignored files that its `.worktreeinclude` names, in the syntax of `.gitignore`. */
export async function listIncluded(root: string): Promise<string[]> {
  const listPath = join(root, ".worktreeinclude");
  if (!existsSync(listPath)) return [];
  const patterns = readTextFile(listPath)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  if (patterns.length === 0) return [];
  const named = await gitList(root, [
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    ...patterns.map((p) => `--exclude=${p}`),
  ]);
  const ignored = await tryGit(root, ["check-ignore", "-z", "--stdin"], { input: named.join("\0") });
  return ignored.stdout.split("\0").filter((path) => path && existsSync(join(root, path)));
}

/** Changes when any of the files does. */
export function includedVersions(root: string, paths: string[]): string[] {
  return paths.map((path) => {
    const stats = existsSync(join(root, path)) ? statSync(join(root, path)) : undefined;
    return `${path} ${stats?.size} ${stats?.mtimeMs}`;
  });
}

/** Copies, never links: a worker must not reach the user's own files through them. */
export function copyIncluded(root: string, worktree: string, paths: string[]): void {
  for (const path of paths) {
    const target = join(worktree, path);
    if (isFreeSpot(target)) cpSync(join(root, path), target, { recursive: true, dereference: true });
  }
}
