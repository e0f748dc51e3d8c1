import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../errors.ts";
import { inheritedEnvironment } from "./environment.ts";

export interface Repository {
  /** The primary checkout. */
  root: string;
  /** The git directory that all worktrees share. */
  gitDir: string;
}

/** The repository around a folder. It loads no library, since every command starts here. */
export function findRepository(cwd: string = process.cwd()): Repository {
  if (!Bun.which("git")) throw new UserError("git is not on the PATH.", "Install git 2.38 or later.");
  const found = gitSync(cwd, ["rev-parse", "--path-format=absolute", "--git-common-dir", "--show-toplevel"]);
  const [gitDir, top] = found.stdout.toString().split("\n");
  if (!found.success || !gitDir || !top) {
    const [why] = found.stderr.toString().split("\n");
    throw new UserError(`${cwd} is not in a git checkout (${why}).`, "Run gaffer inside one.");
  }
  return { root: basename(gitDir) === ".git" ? dirname(gitDir) : top, gitDir };
}

/** Reads files of one commit on demand, each once. */
export function commitReader(cwd: string, commit: string): (path: string) => string | undefined {
  const files = new Map<string, string | undefined>();
  return (path) => {
    if (!files.has(path)) {
      const blob = gitSync(cwd, ["cat-file", "blob", `${commit}:${path}`]);
      files.set(path, blob.success ? blob.stdout.toString() : undefined);
    }
    return files.get(path);
  };
}

/** The bytes that git would write for a commit's file, after line endings and filters. Undefined if it has no such file. */
export function checkedOutBytes(checkout: string, commit: string, path: string): Buffer | undefined {
  const { success, stdout } = gitSync(checkout, ["cat-file", "--filters", `${commit}:${path}`]);
  return success ? stdout : undefined;
}

/** A linked worktree's own git directory, which holds its HEAD and index. */
export function ownGitDir(worktree: string): string {
  const link = readFileSync(join(worktree, ".git"), "utf8");
  return resolve(worktree, link.replace(/^gitdir: /, "").trimEnd());
}

/** The folders of all linked worktrees. `git worktree list` fails while another process is adding one. */
export function linkedWorktrees({ gitDir }: Repository): string[] {
  const registry = join(gitDir, "worktrees");
  return (existsSync(registry) ? readdirSync(registry) : []).flatMap((id) => {
    try {
      const link = readFileSync(join(registry, id, "gitdir"), "utf8").trimEnd();
      return link ? [dirname(resolve(registry, id, link))] : [];
    } catch {
      return [];
    }
  });
}

function gitSync(cwd: string, args: string[]): Bun.ReadableSyncSubprocess {
  return Bun.spawnSync(["git", "-C", cwd, ...args], { env: inheritedEnvironment() });
}
