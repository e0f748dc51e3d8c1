import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import type { Edit } from "../config/edits.ts";
import { UserError } from "../errors.ts";
import { listOf, paragraphs } from "../text.ts";
import { pathInside } from "../worktree/paths.ts";
import { refuseWrite } from "./guard.ts";

/** Applies the edits in order. Returns a prompt about those that did not apply, if any. */
export async function applyExactEdits(worktree: string, edits: Edit[], own: string[]): Promise<string | undefined> {
  const targets = await pLimit(4).map(edits, ({ path }) => writablePath(worktree, path, own));
  const misses = edits.flatMap((edit, index) => {
    const reason = applyEdit(targets[index] ?? "", edit);
    return reason ? [`${describeEdit(edit)}\n(Not applied: ${reason}.)`] : [];
  });
  if (misses.length === 0) return undefined;
  return paragraphs(
    "Some exact edits did not apply; all others are done. Make what these intend, then call finish.",
    ...misses,
  );
}

/** The task of a unit that was given edits and no prompt. */
export function taskOfEdits(edits: Edit[]): string {
  const paths = [...new Set(edits.map(({ path }) => path))];
  return paragraphs(`Edit ${listOf(paths, 3)}`, ...edits.slice(0, 20).map(describeEdit));
}

function describeEdit(edit: Edit): string {
  if ("content" in edit) return `Write ${edit.path} anew.`;
  return `In ${edit.path}, replace\n<old>\n${edit.oldText}\n</old>\nwith\n<new>\n${edit.newText}\n</new>`;
}

async function writablePath(worktree: string, path: string, own: string[]): Promise<string> {
  const inside = pathInside(worktree, path);
  const refusal =
    inside === undefined ? "It is a link out of the repository." : await refuseWrite(worktree, inside, own);
  if (refusal) throw new UserError(`The edit to ${path} is refused. ${refusal}`, "Correct the edits, or widen --own.");
  return join(worktree, inside ?? "");
}

/** Returns why it does not apply. */
function applyEdit(target: string, edit: Edit): string | undefined {
  if ("content" in edit) {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, edit.content);
    return undefined;
  }
  if (!statSync(target, { throwIfNoEntry: false })?.isFile()) return "there is no such file";
  const bytes = readFileSync(target);
  if (!isUtf8(bytes)) return "the file is not UTF-8";
  const before = bytes.toString();
  // The file's line endings win, whichever the edit was written with.
  const ending = before.includes("\r\n") ? "\r\n" : "\n";
  const inFileEndings = (text: string): string => text.replace(/\r?\n/g, ending);
  const oldText = before.includes(edit.oldText) ? edit.oldText : inFileEndings(edit.oldText);
  const at = before.indexOf(oldText);
  if (at < 0) return "the old text is not in the file";
  if (before.includes(oldText, at + 1)) return "the old text is in the file more than once";
  writeFileSync(target, before.slice(0, at) + inFileEndings(edit.newText) + before.slice(at + oldText.length));
  return undefined;
}
