import { anyOf } from "../format.ts";
import { FILE } from "../scrub.ts";
import { readSummary, type Summary } from "./summary.ts";

/** What a line of unknown output is. */
export type LineKind =
  | "noise"
  | "passed"
  /** A stack frame. */
  | "frame"
  /** A file and position alone, for the message above. */
  | "place"
  /** A file name alone, for the messages below. */
  | "heading"
  | "warning"
  /** A warning about a file, which is all that many formatters say. */
  | "objection"
  /** It holds an alarming word. */
  | "alarm"
  /** It is marked as a failed test. */
  | "failed"
  /** An error in a file. */
  | "located"
  | "unread";

const NOISE = anyOf([
  // Rules, carets and progress bars.
  /^[^\w\u00c0-\u1fff\u3040-\ud7ff]*$/,
  /^[.FEsSxXCWRI*•✘·]+(?: [\d%/ ()[\]]+)?$|^(?:\[\d+\/\d+\]|- +\d+) \[\w+\] ›|^[^•✘]{0,80}[•✘][•✘ ]*\(\d+ \/ \d+\)$/,
  // Code frames, but not the rows of a table.
  /^(?:[>❯→] *)?\d+ *[|│┃](?! *(?:ERROR|WARNING))|^[│┃·:|] [^│┃|]*$|^=> +\d+: /,
  // Rows of figures, as in a coverage table.
  /^[^|]*\| +[\d.]+ \| +[\d.]+ \|/,
  // Advice, and links to it.
  /^(?:= )?(?:help|hint|note|tip|More Info|Did you mean): ?|^For more information|^https?:\/\/|^Your code has been rated/,
  // What package managers add to any failure.
  /^(?:npm (?:error(?! workspace)|ERR!|warn|WARN|notice)|ELIFECYCLE|error: script "|error Command failed with|info Visit|\$ )/,
  /^g?make(?:\[\d+\])?: (?:Entering|Leaving|Nothing)/,
  // Progress, and commands echoed by a build.
  /^(?:Compiling|Checking|Building|Download(?:ing|ed)|Finished|Blocking|Updating|Locking|go: downloading) (?!.*(?:\.\.\. ?\w|[Ff]ail|FAIL|rror:))/,
  /^(?:\[INFO\]|\[ RUN +\]|=== RUN |Start +\d+: |\[-{5,}\])|^[\w./+-]{0,80}(?:cc|\+\+|clang|ar) (?:-|rcs? )/,
]);
const FRAME =
  /^(?:at [^ ]|› |File ".*", line \d|(?:from|#) \S+:\d+(?::in |$)|#\d+ +\S|[^\s:]+:\d+:(?:in [`']| in \S+$))/;
const PLACE = /^(?:-->|[╭┌,][─-]{1,9}\[?|❯|Location:)? ?[\w@./\\-]+\.\w+:\d+(?::\d+)?\]?:?$/;
const HEADING = /^(?:In (.+) line \d+:|(?:FILE: |Line +|=+ )?([\w@./\\-]+\.[a-zA-Z]\w*)(?::| =+)?)$/;
const POSITIONED = anyOf([
  /\w\.[a-zA-Z]\w{0,7}"?(?::\d|\(\d[\d, ]*\)(?: ?:| [a-zA-Z])|:\[\d|[,:]? \(?line \d)/,
  /^(?:[\w.-]+\/)*[A-Za-z][\w.-]*:\d+:(?:\d+:)? /,
  /^(?:L: *\d+ \||(?:[Ll]ine )?\d+[:,] ?(?:col )?\d+\b(?!:\d\d)|\d+ +\| *(?:ERROR|WARNING)|\^[-^]* \w)/,
]);
/** Gherkin runners note where each scenario and step is written, whether or not it fails. */
const DEFINED_AT = / # \S+:\d+$/;
const ABOUT_A_FILE =
  /^(?:\[?(?:error|warn|warning)\]?:? |would (?:re)?format:? |--- )[\w@./\\-]+\.[a-z]|^[\w@./\\-]+\.[a-z]\w*: \S/i;
const PASSED_FIRST =
  /^(?:[✓✔√✅]|(?:ok|OK|PASS|PASSED|Passed|--- PASS|\(pass\))[ :]|\[ *(?:OK|PASS|PASSED|GOOD|SUCCESS|ok|pass|passed|good) *\])/;
const PASSED_LAST =
  /(?:(?:\.\.|:|-) ?(?:ok|[Pp]assed|pass)| {2}Passed|[ .](?:OK|PASS|PASSED)|[✓✔])(?: [^a-zA-Z]{0,20}(?:m?s|sec)?[)\]]?)?$/;
const FAILED = anyOf([
  /^(?:[✗✘✕✖×❌●]|not ok\b|\d+\) |\(fail\)|rspec |(?:Failure|Error): \w+\(\w|(?:# +)?Failed (?!to\b)|(?:[Tt]est|[Cc]ase)[ _]\S.{0,200} failed\b)/,
  /\b(?:FAIL|FAILED|FAILURE|BROKEN?|BAD)\b|\*\*\*(?:Failed|Exception)|^ERROR: \w+ \(|\.\.\. ?(?:ERROR|[Ff]ail(?:ed)?)$|\((?:Failed|Timeout)\)$/,
]);
const WARNING = /\b(?:warn|warning|note|notice|info)\b|[a-z]Warning\b|⚠|\bdeprecat/i;
const ERROR = /\b(?:errors?|fatal)\b|[✗✘✕✖×❌]/i;
const ALARM =
  /\b(?:errors?|err|fail(?:s|ed|ures?|ing)?|fatal|panic(?:ked)?|cannot|undefined reference|not found|denied|timed out|mismatch|violation)\b|[a-z](?:error|exception)\b/i;

/** A failed test's mark that leaves its name to the next line. */
export const NAMED_BELOW = /^(?:\d+\) (?:Error|Failure)|Failed example):$/;
/** Words of a tool that never got to its work, as against one that did it and found fault. */
export const SET_UP =
  /\b(?:cannot|can't|could not|couldn't|unable to|failed to|no such|not found|refused|denied|ENOENT|usage|config\w*|install\w*)\b/i;
/** Words with which a run may close when all went well. */
export const SUCCESS = /\b(?:pass(?:ed|es)?|ok|good|success(?:ful(?:ly)?)?|succeeded|done|finished|completed?)\b/i;
const WHOLE_STAGE =
  /^(?:\W*|FAIL\w*:? )(?:build|set-?up|install\w*|task)\b|^FAILED: \S+\.o\b|^\W*(?:lint\w*|tests?|checks?):? failed/i;

/** Classifies a line that has lost its indentation. Summaries come back with their numbers. */
export function classify(text: string): LineKind | Summary {
  if (PLACE.test(text)) return "place";
  if (NAMED_BELOW.test(text)) return "failed";
  if (NOISE.test(text)) return "noise";
  if (HEADING.test(text)) return "heading";
  if (FRAME.test(text)) return "frame";
  const passed = PASSED_FIRST.test(text);
  if (!passed && POSITIONED.test(text.replace(DEFINED_AT, ""))) return isWarning(text) ? "objection" : "located";

  const failed = FAILED.test(text);
  const summary = text.length < 200 ? readSummary(text, passed || failed) : undefined;
  // "Some tests FAILED" is worth comparing, though it names nothing.
  if (summary) return failed && !/\d/.test(text) ? "alarm" : summary;
  if (passed) return "passed";
  if (failed) return WHOLE_STAGE.test(text) ? "alarm" : "failed";
  if (PASSED_LAST.test(text) && !/^\W*(?:fail(?:ed|ure)?|error)\b/i.test(text)) return "passed";
  const aboutAFile = ABOUT_A_FILE.test(text) && !SET_UP.test(text.replace(FILE, ""));
  if (isWarning(text)) return aboutAFile ? "objection" : "warning";
  if (ALARM.test(text)) return aboutAFile ? "located" : "alarm";
  return aboutAFile ? "objection" : "unread";
}

export function headingOf(text: string): string {
  const [, inFile, file] = HEADING.exec(text) ?? [];
  return inFile ?? file ?? "";
}

/** Whether a line reports one item as good, or carries a tag like those that do. */
export function isResult(text: string): boolean {
  return PASSED_FIRST.test(text) || /^\[ *(?!info|warn|debug|error|trace|run|note)[a-z]{2,8} *\] /i.test(text);
}

/** The severity comes before the message, which may hold either word. */
function isWarning(text: string): boolean {
  const [warning, error] = [text.search(WARNING), text.search(ERROR)];
  if (warning < 0 || (error >= 0 && error < warning)) return false;
  return /^(?:\w+[:\])]|⚠|\w+ ?[-|[ ] ?)/.test(text.slice(warning)) && !/^\w+\.\w|^\w+\//.test(text.slice(warning));
}
