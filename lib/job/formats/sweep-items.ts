import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Problem, quote } from "../../config/problems.ts";
import { gitList } from "../../git/git.ts";
import { foldersOf } from "../../worktree/paths.ts";
import type { Task } from "../types.ts";

/** Each sweep's items, by the id of its task. A glob sees the files that git tracks or would add, and no ignored ones. */
export async function sweepItems(
  drafts: { task: Task; foreach?: string | string[] }[],
  repository: string,
  problems: Problem[],
): Promise<Map<string, string[]>> {
  const hasGlob = drafts.some((draft) => typeof draft.foreach === "string");
  const files = hasGlob && existsSync(join(repository, ".git")) ? await checkoutFiles(repository) : [];
  const items = new Map<string, string[]>();
  for (const { task, foreach } of drafts) {
    if (foreach === undefined) continue;
    const list = typeof foreach === "string" ? matches(foreach, files) : foreach;
    if (list.length > 0) {
      items.set(task.id, list);
    } else {
      problems.push({
        field: `${task.field}.foreach`,
        message: `Nothing that git knows in ${repository} matches ${quote(foreach)}.`,
        fix: "Write the glob from the repository's root, and end it with / to match folders.",
      });
    }
  }
  return items;
}

async function checkoutFiles(repository: string): Promise<string[]> {
  const list = (...flags: string[]) => gitList(repository, ["ls-files", "-z", ...flags]);
  const [known, deleted] = await Promise.all([list("--cached", "--others", "--exclude-standard"), list("--deleted")]);
  // A closing slash marks a nested repository.
  return [...new Set(known).difference(new Set(deleted))].filter((path) => !path.endsWith("/"));
}

/** The files that match, sorted; or the folders, if the pattern ends in a slash. */
function matches(pattern: string, files: string[]): string[] {
  const glob = new Bun.Glob(pattern.replace(/^\.\/|\/$/g, ""));
  const candidates = pattern.endsWith("/") ? [...new Set(files.flatMap(foldersOf))] : files;
  return candidates.filter((path) => glob.match(path)).sort();
}
