import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, tryGit } from "../git/git.ts";
import { acquireLock } from "../process/lock.ts";
import { repositoryLockPath, type Workspace } from "../store/workspace.ts";

/** Checks out the submodules, from the primary checkout's copies where it has them, so that no network is needed. */
export async function updateSubmodules(workspace: Workspace, worktree: string, signal: AbortSignal): Promise<void> {
  if (!existsSync(join(worktree, ".gitmodules"))) return;
  const listing = await tryGit(worktree, ["config", "-f", ".gitmodules", "--name-only", "--get-regexp", "\\.path$"]);
  const names = [...listing.stdout.matchAll(/^submodule\.(.+)\.path$/gm)].map(([, name = ""]) => name);
  const copyOf = (name: string): string => join(workspace.gitDir, "modules", name);
  const copied = names.filter((name) => existsSync(copyOf(name)));
  const config = [
    "submodule.active=.",
    ...copied.map((name) => `submodule.${name}.url=${copyOf(name)}`),
    ...(copied.length === names.length ? ["protocol.file.allow=always"] : []),
  ].flatMap((entry) => ["-c", entry]);

  // For a submodule with no copy, `--init` writes to the configuration that all worktrees share.
  using _lock = await acquireLock(repositoryLockPath(workspace, "submodules"), signal);
  await git(worktree, [...config, "submodule", "--quiet", "update", "--init", "--recursive", "--force"], { signal });
  await git(worktree, [...config, "submodule", "--quiet", "foreach", "--recursive", "git clean -ffdxq"], { signal });
}

export async function submodulesHoldUntracked(worktree: string): Promise<boolean> {
  if (!existsSync(join(worktree, ".gitmodules"))) return false;
  const list = "git ls-files --others --directory";
  return (await git(worktree, ["submodule", "--quiet", "foreach", "--recursive", list])) !== "";
}
