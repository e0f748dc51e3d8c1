import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { basename, join, posix, resolve } from "node:path";
import { pathMatcher } from "../config/ownership.ts";
import { MEGABYTE } from "../config/text-file.ts";
import { UserError } from "../errors.ts";
import { trackedFiles } from "../git/commits.ts";
import { shareOut } from "../text.ts";
import { pathInside } from "../worktree/paths.ts";

export interface Wish {
  root: string;
  worktree: string;
  prompt: string;
  read: string[];
  own: string[];
}

type Span = [first: number, last: number];

interface Candidate {
  label: string;
  lines: string[];
  spans: Span[];
  /** Show its start if it is too long and no line is named. */
  isRequested: boolean;
}

const BUDGET_BYTES = 24 * 1024;
const LARGEST_FILE_BYTES = 8 * MEGABYTE;
const MOST_FILES = 20;
/** A wider `--own` says where the task may write, not what it needs to see. */
const MOST_OWNED_FILES = 6;
const CONTEXT_LINES = [60, 30, 10, 0];

const MENTION =
  /([^\s"'`()<>,;:#]{1,300})[`"']?(?:(?::|#L|,? \(?(?:at |on |near |around )?lines? )(\d+)(?:[-–]L?(\d+))?)?/gi;

/** The files that a task names, as text for its first request, so that no turn is spent on reading them. */
export async function showFiles(wish: Wish): Promise<string> {
  const parts = (await findCandidates(wish)).map((candidate) => ({
    size: candidate.lines.join("\n").length,
    fit: (bytes: number) => render(candidate, bytes),
  }));
  return shareOut(BUDGET_BYTES, parts).filter(Boolean).join("\n");
}

async function findCandidates({ root, worktree, prompt, read, own }: Wish): Promise<Candidate[]> {
  const tracked = await trackedFiles(worktree);
  const isTracked = new Set(tracked);
  const fromRoot = (path: string): string =>
    posix.normalize(path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path);
  const candidates = new Map<string, Candidate>();
  const add = (label: string, isRequested: boolean, first?: string, last = first): boolean => {
    // Only a file that the user names outright may come from outside the commit: an ignored one may hold secrets.
    const isOurs = isTracked.has(label) && pathInside(worktree, label) !== undefined;
    const path = isOurs ? join(worktree, label) : isRequested && resolve(root, label);
    const lines = candidates.get(label)?.lines ?? (path && candidates.size < MOST_FILES ? readLines(path) : undefined);
    if (!lines) return candidates.size >= MOST_FILES;
    const candidate = candidates.get(label) ?? { label, lines, spans: [], isRequested };
    if (first) candidate.spans.push([Number(first), Math.max(Number(first), Number(last))]);
    candidates.set(label, candidate);
    return true;
  };

  for (const entry of read) {
    const [, path = entry, first, last] = entry.match(/^(.+):(\d+)(?:-(\d+))?$/) ?? [];
    if (add(fromRoot(path), true, first, last)) continue;
    throw new UserError(
      `--read ${entry} is missing, or is not a UTF-8 text file of at most 8 MB.`,
      "Give a path from the repository's root.",
    );
  }
  const byName = Map.groupBy(tracked, (path) => basename(path));
  for (const [, word = "", first, last] of prompt.matchAll(MENTION)) {
    const path = fromRoot(word.replace(/[.!?]+$/, "") || ".");
    const namesakes = path.includes(".") ? byName.get(basename(path))?.filter((file) => file.endsWith(`/${path}`)) : [];
    const found = isTracked.has(path) ? path : namesakes?.length === 1 ? namesakes[0] : undefined;
    if (found) add(found, false, first, last);
  }
  const owned = own.length > 0 ? tracked.filter(pathMatcher(own)) : [];
  for (const path of owned.length <= MOST_OWNED_FILES ? owned : []) add(path, false);
  return [...candidates.values()];
}

function readLines(path: string): string[] | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_FILE_BYTES) return undefined;
  const bytes = readFileSync(path);
  return bytes.includes(0) || !isUtf8(bytes)
    ? undefined
    : new TextDecoder()
        .decode(bytes)
        .replace(/\r?\n$/, "")
        .split(/\r?\n/);
}

/** The whole file, or else the widest windows around the named lines that fit. */
function render({ label, lines, spans, isRequested }: Candidate, bytes: number): string {
  const part = ([first, last]: Span): string => {
    const range = last - first + 1 < lines.length ? ` lines="${first}-${last} of ${lines.length}"` : "";
    return `<file path="${label}"${range}>\n${lines.slice(first - 1, last).join("\n")}\n</file>`;
  };
  const choices = [[[1, lines.length] as Span], ...CONTEXT_LINES.map((context) => widen(spans, context, lines.length))];
  for (const windows of choices.filter(({ length }) => length > 0)) {
    const text = windows.map(part).join("\n");
    if (Buffer.byteLength(text) <= bytes) return text;
  }
  if (!isRequested) return "";
  const first = Math.min(spans[0]?.[0] || 1, lines.length);
  let used = 0;
  const end = lines.findIndex((line, index) => {
    if (index >= first - 1) used += Buffer.byteLength(line) + 1;
    return used > bytes;
  });
  const last = end < 0 ? lines.length : end;
  return last >= first ? part([first, last]) : "";
}

function widen(spans: Span[], context: number, length: number): Span[] {
  const merged: Span[] = [];
  for (const [first, last] of spans.filter(([line]) => line <= length).sort(([a], [b]) => a - b)) {
    const window: Span = [Math.max(1, first - context), Math.min(length, last + context)];
    const previous = merged.at(-1);
    if (previous && window[0] <= previous[1] + 1) previous[1] = Math.max(previous[1], window[1]);
    else merged.push(window);
  }
  return merged;
}
