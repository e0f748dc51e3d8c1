import type { Change } from "./change.ts";
import type { Difference } from "./failures.ts";
import { fileOf } from "./readers/findings.ts";
import { classify, SET_UP, SUCCESS } from "./readers/general/classify.ts";
import { scrubUnread } from "./readers/general/index.ts";
import type { Doubt, Finding, Report } from "./report.ts";

/** "6 fine, 2 off": totals in words that nobody has listed. */
const TALLY = /\b\d+ [a-z]{2,}[,;] \d+ [a-z]{2,}/i;
const NAMES_ONLY_A_FILE = /^(?:\[warn\] |would (?:re)?format:? )?[^\s:]+$|incorrectly sorted|^\S+ format: /i;

/** Why two red runs with no new failure are still not known to be equally red. */
export function doubtAboutRed(base: Report, head: Report, difference: Difference, change: Change): Doubt | undefined {
  const { kept, gone, suspectLines } = difference;
  return (
    vagueFailure(kept, head) ??
    otherExit(base, head, gone) ??
    shorterAccount(base, head, gone) ??
    otherEnding(base, head, gone) ??
    blurredFile(kept, change) ??
    suspectLine(suspectLines)
  );
}

/** Why exit 0 from a tool without totals may be an early one. */
export function doubtAboutGreen(base: Report, head: Report): Doubt | undefined {
  const closing = lostClosing(base, head);
  if (closing === undefined) return undefined;
  const last = head.tail.slice(head.tail.lastIndexOf("\n") + 1).trim();
  // A line that the base printed too, and went on from, is no ending of its own.
  const endsMidway = !SUCCESS.test(last) || linesOf(base).has(scrubUnread(last));
  const fewerResults = head.other.results < base.other.results;
  const lostVerdict = SUCCESS.test(closing) || TALLY.test(closing);
  const cutShort = base.exit === 0 ? lostVerdict && (endsMidway || fewerResults) : fewerResults && endsMidway;
  const remedy = "Check that it still runs to its end; --allow-test-removal accepts a shorter run.";
  return cutShort ? { cause: `it exits with 0 before the base's last line ("${closing}")`, remedy } : undefined;
}

function vagueFailure(kept: Finding[], { tests }: Report): Doubt | undefined {
  if (kept.length === 0) return unreadable("it fails on the base too, and its output names no failure");
  const didItsWork = kept.some(({ firm }) => firm) || tests?.passed || isList(kept);
  return didItsWork ? undefined : unreadable("it fails on the base too, with an error that may have ended it");
}

/** Some tools exit with the number of their failures, or a bit for each kind, so a fix may lower the status. */
function otherExit(base: Report, head: Report, gone: Finding[]): Doubt | undefined {
  const baseFinished = base.exit < 124 && base.stops.length === 0;
  const unexplained = head.exit > base.exit || (head.exit < base.exit && gone.length === 0);
  return baseFinished && unexplained
    ? unreadable(`it exits with ${head.exit}, and the base with ${base.exit}`)
    : undefined;
}

/** The log tells less than the base's did, and no fix accounts for that. */
function shorterAccount(base: Report, head: Report, gone: Finding[]): Doubt | undefined {
  if (base.declared !== undefined && head.declared === undefined) {
    return unreadable("the summary that the base printed is missing");
  }
  const warnings = new Set(base.warnings);
  const lostAName = base.tools.length === 0 && gone.some((one) => one.firm && !warnings.has(one));
  if (lostAName && head.declared && head.declared === base.declared) {
    return unreadable("it names fewer failures than the base, yet counts as many");
  }
  const fewerResults = !head.tests && head.other.results < base.other.results;
  return fewerResults ? unreadable("it lists fewer results than the base") : undefined;
}

/** A fix may take the last line with it, unless that line held the totals. */
function otherEnding(base: Report, head: Report, gone: Finding[]): Doubt | undefined {
  const closing = lostClosing(base, head);
  if (!closing || (gone.length > 0 && !TALLY.test(closing))) return undefined;
  return unreadable(`it does not end with "${closing}"`);
}

/** A formatter that names a file and no more says the same however much worse the file gets. */
function blurredFile(kept: Finding[], { files }: Change): Doubt | undefined {
  const showsDiff = kept.some(({ title }) => title.startsWith("--- "));
  if (showsDiff) return undefined;
  const named = new Set(kept.filter(({ title }) => NAMES_ONLY_A_FILE.test(title)).map(fileOf));
  const isNamed = (path: string) => path.split("/").some((_, at, parts) => named.has(parts.slice(at).join("/")));
  const file = files.find(({ path, added }) => added.length > 0 && isNamed(path));
  return (
    file && { cause: `it only names ${file.path}, which failed before it was changed`, remedy: "Format that file." }
  );
}

function suspectLine([line]: string[]): Doubt | undefined {
  return line ? unreadable(`it prints something new that may be a failure ("${line.slice(0, 120)}")`) : undefined;
}

/** The base's last line, if no reader explains the log and the head's output no longer ends with that line. */
function lostClosing(base: Report, head: Report): string | undefined {
  if (base.tools.length > 0 || head.tests || head.declared !== undefined) return undefined;
  const lines = base.tail.split("\n").map((line) => line.trim());
  const closing = lines.findLast((line) => classify(line) !== "noise" && !/^g?make\b/.test(line));
  if (closing === undefined || linesOf(head).has(scrubUnread(closing))) return undefined;
  // A failure may move or be fixed; so may the source line under it.
  const kind = classify(closing);
  const isEnding =
    kind === "unread"
      ? base.tail.includes(`\n${closing}`) || lines.length === 1
      : kind === "passed" || typeof kind !== "string";
  const stillTallies = TALLY.test(closing) && TALLY.test(head.tail);
  return (isEnding || (base.exit !== 0 && head.exit === 0)) && !stillTallies ? closing.slice(0, 120) : undefined;
}

function linesOf({ tail, other }: Report): Set<string> {
  return new Set([...tail.split("\n").map((line) => scrubUnread(line.trim())), ...other.unread.map(([line]) => line)]);
}

/** Several errors in one pattern show a tool that goes on after the first. */
function isList(kept: Finding[]): boolean {
  const openings = new Set(kept.map(({ title }) => title.split(" ")[0]));
  return openings.size < kept.length && !kept.some(({ title }) => SET_UP.test(title));
}

function unreadable(cause: string): Doubt {
  return { cause, remedy: "Have the check write a JUnit XML or SARIF report, or fix its failures on the base." };
}
