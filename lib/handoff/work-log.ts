import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText, MEGABYTE } from "../config/text-file.ts";
import { UserError } from "../errors.ts";
import { markFences } from "../research/fences.ts";
import { oneLine } from "../text.ts";
import { realPathInside } from "./project-path.ts";
import { type HandoffSettings, SETTINGS_FILE } from "./settings.ts";

type WorkLog = NonNullable<HandoffSettings["workLog"]>;

export interface LogEntry {
  time: Date;
  id: string;
  status: "COMPLETE" | "ERROR";
  summary: string;
}

const LEVEL_TWO_HEADING = /^ {0,3}##(?:[ \t]|$)/;
const MAX_LOG_BYTES = 16 * MEGABYTE;

/** Throws unless a line can be appended. Asking before a task runs saves running it in vain. */
export function checkWorkLog(root: string, log: WorkLog): void {
  openLog(root, log);
}

/** Adds one line at the end of the file, with the line ending that the file uses. Nothing else in it changes. */
export function appendWorkLog(root: string, log: WorkLog, { time, id, status, summary }: LogEntry): void {
  const { path, bytes } = openLog(root, log);
  const eol = /\r\n|\n|\r/.exec(bytes.toString())?.[0] ?? "\n";
  const lead = /[\r\n]/.test(bytes.subarray(-1).toString()) ? "" : eol;
  const stamp = time.toISOString().slice(0, 16).replace("T", " ");
  appendFileSync(path, `${lead}${[stamp, oneLine(id, 120), status, oneLine(summary, 200)].join(" | ")}${eol}`);
}

/** Where the log's heading stands among the level-two headings of a text. */
export function findLogHeading(text: string, heading: string): "last" | "missing" | "repeated" | "followed" {
  // It may be numbered, and have more words after it: "## 8. Work Log (newest last)".
  const wanted = new RegExp(`^ *##[ \\t]+(?:\\d+\\.[ \\t]*)?${RegExp.escape(heading)}(?!\\w)`, "i");
  const matches = markFences(text)
    .filter((line) => line.place === "prose" && LEVEL_TWO_HEADING.test(line.text))
    .map((line) => wanted.test(line.text));
  if (!matches.includes(true)) return "missing";
  if (matches.indexOf(true) !== matches.lastIndexOf(true)) return "repeated";
  return matches.at(-1) ? "last" : "followed";
}

/** The log's real path, since CLAUDE.md is often a link to AGENTS.md. */
export function workLogPath(root: string, { file }: WorkLog): string {
  const real = realPathInside(root, file);
  if (real) return join(root, real);
  throw new UserError(`The work log ${file} leads outside the project.`, `Name another in ${SETTINGS_FILE}.`);
}

function openLog(root: string, log: WorkLog): { path: string; bytes: Buffer } {
  const path = workLogPath(root, log);
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const place = findLogHeading(decodeText(bytes, path, MAX_LOG_BYTES), log.heading);
  if (place === "last") return { path, bytes };
  const fault = place === "followed" ? "is not the last level-two heading" : `is ${place}`;
  throw new UserError(
    `"## ${log.heading}" ${fault} in ${log.file}.`,
    `End the file with that section, or set workLog to null in ${SETTINGS_FILE}.`,
  );
}
