import { type Message, textOf } from "../pi/events.ts";
import type { WorkerReport } from "../store/result.ts";

/** Why the model stopped without `finish`. pi settles in the same way after every one of these. */
export type Reply =
  | { kind: "text" | "empty" | "cut-off" | "leaked-call"; text: string }
  | { kind: "rate-limit" | "outage" | "refusal"; text: string };

// A spent quota comes as a 429 too.
const NO_REMEDY_IN_WAITING = /^\D{0,40}\b40[0-4]\b|insufficient|exceeded your current quota|unauthori[sz]ed/i;
const RATE_LIMIT = /\b429\b|rate.?limit|too many requests/i;
const OUTAGE =
  /\b(5\d\d|408)\b|overloaded|unavailable|time[d ]*out|connect|socket|network|terminated|stream|fetch failed/i;

const CALL_MARKUP =
  /<finish\s+\w+=|<\|?tool[_▁]calls?\b|<function[= ]|<invoke name=|\[TOOL_CALLS\]|<\|python_tag\|>|<｜tool▁call/;
const CALL_AS_JSON =
  /"(name|tool)"\s*:\s*"(read|bash|edit|write|grep|find|ls|finish)"\s*,\s*"(arguments|parameters|args|input)"/;
const CALL_AS_CODE = /^\s*(finish|edit|write)\(\s*(\{|\w+\s*=)/m;
/** Signs that a reply also meant to change something. */
const MORE_THAN_FINISH =
  /(?:"(?:name|tool)"\s*:\s*"|<function[= ]|<invoke name="|<)(?:read|bash|edit|write)\b|\b(?:edit|write)\(|<file /;
const SUMMARY = /\bfinish\b.*?\bsummary["']?\s*[:=]\s*"((?:[^"\\]|\\.)*)"/s;
const CODE = /```[^`]*```|`[^`\n]*`/g;

export function classifyReply(message: Message | undefined): Reply {
  if (message?.stopReason === "error" || message?.stopReason === "aborted") {
    const text = message.errorMessage ?? "The request failed.";
    return { kind: classifyError(text), text };
  }
  const text = message ? textOf(message).trim() : "";
  // Markup that is quoted as code is talk about a call.
  const prose = text.replace(CODE, "");
  if (CALL_MARKUP.test(prose) || CALL_AS_CODE.test(prose) || CALL_AS_JSON.test(text))
    return { kind: "leaked-call", text };
  if (message?.stopReason === "length") return { kind: "cut-off", text };
  return { kind: text ? "text" : "empty", text };
}

/** What a reply says, if `finish` is the only call that it wrote as text. Asked to correct that, a weak model only repeats it. */
export function leakedFinish(text: string): WorkerReport | undefined {
  const summary = MORE_THAN_FINISH.test(text) ? undefined : SUMMARY.exec(text)?.[1];
  if (!summary) return undefined;
  return {
    summary: summary.replace(/\\(["\\])/g, "$1"),
    status: /\bblocked\b/.test(text.replace(summary, "")) ? "blocked" : "done",
  };
}

export function classifyError(text: string): "rate-limit" | "outage" | "refusal" {
  if (NO_REMEDY_IN_WAITING.test(text)) return "refusal";
  if (RATE_LIMIT.test(text)) return "rate-limit";
  return OUTAGE.test(text) ? "outage" : "refusal";
}
