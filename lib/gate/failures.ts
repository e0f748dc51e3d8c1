import { basename } from "node:path";
import type { Change, FileDiff } from "./change.ts";
import { type Matching, matchFindings } from "./match.ts";
import { fileOf } from "./readers/findings.ts";
import { scrubUnread } from "./readers/general/index.ts";
import type { Finding, Report } from "./report.ts";
import { isSingleTool } from "./unfinished.ts";

const WARNINGS_FAIL =
  /--(?:max-warnings|error-on-warnings|deny-warnings|warnings|warnings-as-errors|strict)\b(?![= ]-1)|-Werror\b/;
/** Such as a DeprecationWarning, which sets no exit status. */
const INTERPRETER_WARNING = /[a-z]Warning: |--trace-/;
const NOT_RUN = /\b(?:skip(?:ped|ping)?|disabled|omitted|pending|ignored|not run)\b/i;

export interface Difference extends Matching {
  /** New lines that are neither failures nor known to be harmless, where nothing shows that they are no failures. */
  suspectLines: string[];
}

/** What can show that a new line of no known format is not a failure. */
interface Evidence {
  /** A known tool names failures in the log. */
  knownToolFailed: boolean;
  /** That tool is all that ran, and it got to its summary. Any other line was printed along the way. */
  wholeLogKnown: boolean;
  /** No failure or other line of the base is gone, so no new one has taken the place of an old one. */
  nothingReplaced: boolean;
  /** The total of failures has not grown, and one that had replaced an old one would show. */
  totalsHold: boolean;
  isInDiff(text: string): boolean;
}

/** Sorts the failures of two runs into new, old and fixed, and leaves out new lines that are shown to be harmless. */
export function compareFailures(command: string, base: Report, head: Report, change: Change): Difference {
  const errors = matchFindings(base.failures, head.failures, change);
  const warnings = matchFindings(base.warnings, head.warnings, change);
  const unread = compareUnread(base, head, change);

  const knownToolFailed = head.failures.some(({ kind }) => kind !== "output");
  const hasSummary = head.tests !== undefined || head.declared !== undefined;
  const nothingReplaced = errors.gone.length + warnings.gone.length + unread.lost === 0;
  const evidence: Evidence = {
    knownToolFailed,
    wholeLogKnown: knownToolFailed && hasSummary && isSingleTool(command, head),
    nothingReplaced,
    totalsHold: totalIsSteady(base, head) && (nothingReplaced || namesAllThatItCounts(head)),
    isInDiff: searchOf(change),
  };

  const isError = (finding: Finding) => !isChatter(finding, evidence);
  const warningsFail = failsOnWarnings(command, head);
  const newWarnings = warnings.added.filter((warning) =>
    warningsFail ? warning.kind !== "output" || !knownToolFailed : mayBeAnError(warning, head, evidence),
  );
  return {
    added: withCopies([...errors.added.filter(isError), ...newWarnings], [...errors.kept, ...warnings.kept]),
    kept: [...errors.kept.filter(isError), ...(warningsFail ? warnings.kept : [])],
    gone: [...errors.gone, ...(warningsFail && head.exit !== 0 ? warnings.gone : [])],
    suspectLines: suspectAmong(unread.added, change, evidence),
  };
}

function totalIsSteady({ declared: before = -1 }: Report, { declared: after = 0 }: Report): boolean {
  return after > 0 && after <= before;
}

function namesAllThatItCounts({ failures, declared = 0 }: Report): boolean {
  return failures.filter(({ firm }) => firm).length >= declared;
}

/** By an option, or because nothing else explains why the step is red. */
function failsOnWarnings(command: string, { failures, other }: Report): boolean {
  return WARNINGS_FAIL.test([command, ...other.scripts].join("\n")) || !failures.some(({ firm }) => firm);
}

/** An alarming line that a test printed, as against a failure. */
function isChatter(finding: Finding, { wholeLogKnown, totalsHold, isInDiff }: Evidence): boolean {
  const { kind, firm, late, title } = finding;
  const fromATest = wholeLogKnown && !late && (!firm || fileOf(finding) === "");
  return kind === "output" && (fromATest || (totalsHold && isInDiff(title)));
}

/** An unknown tool may fail for what it calls a warning. */
function mayBeAnError(warning: Finding, { other }: Report, evidence: Evidence): boolean {
  const { knownToolFailed, wholeLogKnown, totalsHold } = evidence;
  if (warning.kind !== "output" || wholeLogKnown || INTERPRETER_WARNING.test(warning.title)) return false;
  if (totalsHold && other.countsErrors) return false;
  return fileOf(warning) !== "" || !(totalsHold || knownToolFailed);
}

function suspectAmong(lines: string[], { files }: Change, evidence: Evidence): string[] {
  const { knownToolFailed, wholeLogKnown, nothingReplaced, totalsHold, isInDiff } = evidence;
  if (wholeLogKnown || lines.length === 0) return [];
  // A code frame shows the lines that were added, and those around them.
  const quotable = (file: FileDiff) => (totalsHold ? file.hunks.flat().map((line) => line.slice(1)) : file.added);
  const source = new Set(files.flatMap(quotable).map((line) => scrubUnread(line.trim())));
  // A known tool's totals say nothing of a second tool, and a line that replaces another may be all that names a failure.
  const totalsCoverAll = !knownToolFailed && nothingReplaced;
  const isHarmless = (line: string) =>
    source.has(line.replace(/^0 /, "")) || (totalsHold && (isInDiff(line) || (totalsCoverAll && !NOT_RUN.test(line))));
  return lines.filter((line) => !isHarmless(line));
}

/** Which of several equal diagnostics is the new one cannot be told, so the worker sees the others too. */
function withCopies(added: Finding[], kept: Finding[]): Finding[] {
  const copies = Map.groupBy(added.length > 0 ? kept : [], ({ key }) => key);
  return added.map((finding) => {
    const others = copies.get(finding.key)?.filter(({ title }) => title !== finding.title) ?? [];
    if (others.length === 0) return finding;
    const note = ["The new one may instead be:", ...others.slice(-3).map(({ title }) => title)];
    return { ...finding, detail: [finding.detail ?? [], note].flat().join("\n") };
  });
}

/** The unread lines that only the head has, and how many only the base has. */
function compareUnread(base: Report, head: Report, { files }: Change): { added: string[]; lost: number } {
  const surplus = (these: Report, those: Report) => {
    const times = new Map(those.other.unread);
    return these.other.unread.filter(([line, count]) => count > (times.get(line) ?? 0)).map(([line]) => line);
  };
  const lost = surplus(base, head);
  // A heading may name a renamed file in any form, but always by its stem.
  const stemOf = (path: string) => scrubUnread(basename(path).split(".")[0] ?? "");
  const stems = new Map(
    files.filter((file) => file.status === "renamed").map((file) => [stemOf(file.oldPath), stemOf(file.path)]),
  );
  const renamed = new Set(lost.map((line) => line.replace(/[\w-]+/g, (word) => stems.get(word) ?? word)));
  const added = surplus(head, base).filter((line) => !renamed.has(line));
  return { added: added.map((line) => line.slice(line.indexOf("\t") + 1)), lost: lost.length };
}

/** Whether the change itself holds a line's text, as it does for something that a test now prints. */
function searchOf({ files }: Change): (text: string) => boolean {
  let added: string | undefined;
  let searches = 0;
  return (text) => {
    added ??= files.flatMap((file) => file.added).join("\n");
    return searches++ < 1000 && added.includes(text);
  };
}
