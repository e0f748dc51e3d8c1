import type { StructuredPatch } from "diff";
// The whole package would add 10 ms to every launch.
import { parsePatch } from "diff/lib/patch/parse.js";
import { UserError } from "../errors.ts";

/** One file of a diff. `oldPath` equals `path` unless the file was renamed. */
export interface FileDiff {
  path: string;
  oldPath: string;
  status: "added" | "deleted" | "renamed" | "modified";
  /** Lines without their leading `+` or `-`. */
  added: string[];
  removed: string[];
  /** Each hunk's lines as the diff has them, marks and context included. */
  hunks: string[][];
}

export interface Change {
  files: FileDiff[];
}

export const NO_CHANGE: Change = { files: [] };

/** Reads the output of `git diff -M`. */
export function parseChange(diff: string): Change {
  // Among line feeds, a lone carriage return is part of a file's content.
  const lineEnd = diff.includes("\n") ? "\r\n" : "\r";
  const patches = parse(diff.replace(/^\uFEFF/, "").replaceAll(lineEnd, "\n"));
  const files = patches.filter((patch) => patch.oldFileName ?? patch.newFileName).map(toFileDiff);
  if (files.length === 0 && diff.trim() !== "") throw notADiff("it names no file");
  return { files };
}

function parse(diff: string): StructuredPatch[] {
  try {
    return parsePatch(diff);
  } catch (error) {
    throw notADiff((error as Error).message);
  }
}

function toFileDiff(patch: StructuredPatch): FileDiff {
  const before = patch.isCreate || patch.isCopy ? undefined : withoutPrefix(patch.oldFileName);
  const after = patch.isDelete ? undefined : withoutPrefix(patch.newFileName);
  const hunks = patch.hunks.map((hunk) => hunk.lines);
  const lines = hunks.flat();
  const marked = (mark: string) => lines.filter((line) => line[0] === mark).map((line) => line.slice(1));
  const path = after ?? before ?? "";
  return {
    path,
    oldPath: before ?? path,
    status: statusOf(before, after),
    added: marked("+"),
    removed: marked("-"),
    hunks,
  };
}

function statusOf(before: string | undefined, after: string | undefined): FileDiff["status"] {
  if (before === undefined) return "added";
  if (after === undefined) return "deleted";
  return before === after ? "modified" : "renamed";
}

function withoutPrefix(name: string | undefined): string | undefined {
  return name === "/dev/null" ? undefined : name?.replace(/^[ab]\//, "");
}

function notADiff(cause: string): UserError {
  return new UserError(`The diff cannot be read: ${cause}.`, "Make it with `git diff -M BASE HEAD`.");
}
