import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { isPlainRelativePath } from "../config/relative-path.ts";
import { UserError } from "../errors.ts";
import { pathInside } from "../worktree/paths.ts";

/** A path from the project's root as pi-handoff's files write it: a folder may end in a slash, which is dropped. */
export const projectPathSchema = z
  .string()
  .refine(
    (path) => path === path.trim() && !/^[A-Za-z]:/.test(path) && isPlainRelativePath(path.replace(/\/$/, "")),
    'Give a path from the project\'s root, with forward slashes and no ".", "..", ".git" or empty part.',
  )
  .transform((path) => path.replace(/\/$/, ""));

/** `pathInside`, with the root itself as ".", as pi-handoff's files write it. */
export function realPathInside(root: string, path: string): string | undefined {
  const inside = pathInside(root, path);
  return inside === "" ? "." : inside;
}

/** The absolute path of a file that gaffer may read and write for the project, which a link could lead out of. */
export function projectFile(root: string, path: string): string {
  const file = join(root, path);
  if (realPathInside(root, dirname(path)) === undefined) {
    throw new UserError(`${path} leads outside the project.`, "Keep it in the project itself.");
  }
  if (lstatSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new UserError(`${path} must be a regular file, not a link or a folder.`, "Replace it with the file itself.");
  }
  return file;
}
