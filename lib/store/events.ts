import { closeSync, openSync, writeFileSync } from "node:fs";
import { MEGABYTE } from "../config/text-file.ts";
import type { Activity, Outcome, StoredVerdict } from "./result.ts";

/** gaffer's own records in `events.jsonl`. The rest are pi's. */
export type OwnEvent =
  | { type: "gaffer_state"; state: string }
  | { type: "gaffer_activity"; activity: Activity }
  | { type: "gaffer_note"; text: string; warning?: boolean }
  | ({ type: "gaffer_verdict" } & StoredVerdict)
  | { type: "gaffer_result"; outcome: Outcome; summary: string };

export interface EventLog {
  append(event: { type: string }): void;
  close(): void;
}

const LONGEST_TEXT = 8192;
const LONGEST_LIST = 200;
const MAX_LOG_BYTES = 256 * MEGABYTE;

/** Appends records with their time. Long values are clipped, and a full log takes only gaffer's own records. */
export function openEventLog(path: string): EventLog {
  const file = openSync(path, "a");
  let bytes = 0;
  return {
    append(event) {
      if (bytes > MAX_LOG_BYTES && !event.type.startsWith("gaffer_")) return;
      const line = `${JSON.stringify({ t: Date.now(), ...event }, clip)}\n`;
      bytes += line.length;
      writeFileSync(file, line);
    },
    close: () => closeSync(file),
  };
}

function clip(_key: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, LONGEST_LIST);
  if (typeof value !== "string" || value.length <= LONGEST_TEXT) return value;
  return `${value.slice(0, LONGEST_TEXT).toWellFormed()}... [${value.length - LONGEST_TEXT} more characters]`;
}
