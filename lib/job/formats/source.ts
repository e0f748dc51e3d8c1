import { existsSync } from "node:fs";
import { dirname, parse, resolve } from "node:path";
import type { Problem } from "../../config/problems.ts";
import { checkoutRoot } from "../folders.ts";
import type { Folders, UserFolders } from "../types.ts";

export interface ReadOptions extends UserFolders {
  /** Relative paths start here, and the job works here unless it says otherwise. */
  currentDir: string;
  /** `--cwd`, which overrides the file's own. */
  cwd?: string;
  /** `--sha256`. The file must then be a strict spec with this hash. */
  sha256?: string;
}

/** The fields of a job that follow from where its file is, and the folders to look up agents and settings in. */
export function locate(path: string, options: ReadOptions, cwdInFile?: string) {
  const chosen = options.cwd ?? (cwdInFile ? resolve(dirname(path), cwdInFile) : ".");
  const repository = checkoutRoot(resolve(options.currentDir, chosen));
  const folders: Folders = { home: options.home, piAgent: options.piAgent, repository };
  // Only a warning, so that a template can be checked before it is filled in.
  const warnings: Problem[] = existsSync(repository)
    ? []
    : [{ field: "cwd", message: `There is no folder ${repository}.`, fix: "Correct it, or pass --cwd." }];
  return { folders, place: { name: jobName(path), path, repository, warnings } };
}

export function jobName(path: string): string {
  const words = parse(path)
    .name.slice(0, 32)
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("-") ?? "job";
}
