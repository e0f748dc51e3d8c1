import type { Change } from "./change.ts";
import { doubtAboutGreen, doubtAboutRed } from "./doubts.ts";
import { doubtAboutEarlyExit } from "./early-exit.ts";
import { compareFailures, type Difference } from "./failures.ts";
import { cannotRun } from "./read-log.ts";
import { fileOf } from "./readers/findings.ts";
import type { Doubt, Finding, Report } from "./report.ts";
import type { Allowances, Failure, Judgement } from "./types.ts";
import { hiddenByOldFailures } from "./unfinished.ts";
import { findMissingExamples, findMissingTests } from "./weakened-run.ts";

export interface Comparison {
  /** The step as it was run, with any switches that were added to it. */
  command: string;
  /** Undefined when the step has nothing to run on the base. */
  base: Report | undefined;
  head: Report;
  change: Change;
  allow: Allowances;
  /** The step must pass, whatever it did on the base. */
  strict: boolean;
}

const NO_BASE: Report = {
  exit: 0,
  timedOut: false,
  tools: [],
  failures: [],
  warnings: [],
  passedNames: [],
  skippedNames: [],
  programEndings: [],
  stops: [],
  other: { unread: [], countsErrors: false, results: 0, scripts: [], failedTargets: [], keptGoing: false },
  tail: "",
};

/** Decides one step. A pass needs evidence that it ran to its end and that nothing new is wrong. */
export function judge(comparison: Comparison): Judgement {
  const { command, head, change, allow, strict, base = NO_BASE } = comparison;
  const unrunnable = cannotRun(head);
  if (unrunnable && (base === NO_BASE || cannotRun(base))) {
    const remedy = "Install what it needs with --setup, or correct the command.";
    return { verdict: "inconclusive", reason: unrunnable, remedy, newFailures: [], fixed: [], stillFailing: [] };
  }

  const difference = compareFailures(command, base, head, change);
  const [baseStops, headStops] = [stopsOf(base), stopsOf(head)];
  const missing =
    allow.testRemoval || headStops.length > 0
      ? []
      : [...findMissingTests(base, head), ...findMissingExamples(command, base, change)];
  const crashes = headStops.filter(({ crash, cause }) => crash && !baseStops.some((stop) => stop.cause === cause));
  const named = strict ? [...difference.added, ...difference.kept] : difference.added;
  const newFailures = [
    ...withoutEchoes(named, crashes).map(toFailure),
    ...crashes.map((crash) => fromCrash(crash, head)),
  ];
  const unexplained = newFailures.length === 0 ? unexplainedFailure(base, head, strict) : undefined;
  if (unexplained) newFailures.push(fromTail(unexplained, head));
  newFailures.push(...missing);

  const lists = {
    newFailures,
    // What did not run is not fixed.
    fixed: headStops.length + missing.length > 0 || unexplained ? [] : fixedIn(base, head, difference),
    stillFailing: strict ? [] : listed(difference.kept),
  };
  const doubt =
    newFailures.length > 0
      ? !strict && crashes.length === 0 && uncovered(comparison, base, difference)
      : (headStops[0] ?? doubtOf(comparison, base, difference));
  if (doubt)
    return { verdict: "inconclusive", reason: `It cannot be judged: ${doubt.cause}.`, remedy: doubt.remedy, ...lists };
  if (newFailures.length > 0) return { verdict: "fail", reason: describeNew(newFailures), ...lists };
  const old = lists.stillFailing.length;
  return {
    verdict: "pass",
    reason: old > 0 ? `Nothing new fails; ${old} failed on the base too.` : "It passed.",
    ...lists,
  };
}

/** One sentence for a failed check. */
export function describeNew([first, ...others]: Failure[]): string {
  const title = first?.title.replace(/\.$/, "");
  return others.length > 0 ? `${others.length + 1} new failures; the first is ${title}.` : `1 new failure: ${title}.`;
}

function isRed({ exit, timedOut, failures }: Report): boolean {
  return exit !== 0 || timedOut || failures.length > 0;
}

/** The signs of an early end in a log, and in the way its step ended. */
function stopsOf({ exit, timedOut, missing, stops }: Report): Doubt[] {
  if (timedOut)
    return [{ cause: "it ran out of time", remedy: "Raise --check-timeout, or narrow the check.", crash: true }];
  const remedy = "Fix that on the base, or leave it out of the check.";
  // 124 is from timeout(1); above 128 are signals; 254 and 255 are what some tools fail with.
  const killed = exit === 124 || (exit > 128 && exit < 192);
  if (killed) return [{ cause: `it was killed (exit ${exit})`, remedy, crash: true }];
  const absent = missing !== undefined || exit === 126 || exit === 127;
  return absent ? [{ cause: "a command that it needs is missing", remedy, crash: true }, ...stops] : stops;
}

/** A step can be worse than the base without naming anything new. */
function unexplainedFailure(base: Report, head: Report, strict: boolean): string | undefined {
  if (head.exit !== 0 && (strict || !isRed(base))) return `it failed (exit ${head.exit})`;
  if (head.exit === 0 || stopsOf(base).some(({ crash }) => crash)) return undefined;
  if ((head.declared ?? 0) > (base.declared ?? Infinity)) return "it counts more failures than on the base";
  const isSilent = ({ failures, warnings }: Report) => failures.length + warnings.length === 0;
  if (isSilent(head) && !isSilent(base)) return `it failed (exit ${head.exit}) without reaching the base's failures`;
  const target = head.other.failedTargets.find(
    (name) => !/[./]/.test(name) && !base.other.failedTargets.includes(name),
  );
  return target && base.other.keptGoing ? `make's target ${target} failed` : undefined;
}

/** When the change clears what stopped the base, the failures behind it may be old ones. */
function uncovered({ head, change }: Comparison, base: Report, { added, gone }: Difference): Doubt | undefined {
  const [stop] = stopsOf(base);
  if (!stop || cannotRun(base) || added.length === 0 || head.exit === 0 || (gone.length === 0 && !stop.crash))
    return undefined;
  const passed = new Set(base.passedNames);
  const touched = change.files.map(({ path }) => path.split("/").at(-1) ?? "");
  const isOurs = (finding: Finding) =>
    passed.has(finding.key) || (finding.kind !== "test" && touched.some((name) => fileOf(finding).endsWith(name)));
  if (added.some(isOurs)) return undefined;
  return { cause: `on the base ${stop.cause}, so the failures that show now may be old`, remedy: stop.remedy };
}

/** Why a run with no new failure is still no pass. */
function doubtOf(
  { command, head, change, allow }: Comparison,
  base: Report,
  difference: Difference,
): Doubt | undefined {
  if (isRed(head)) {
    const doubt = hiddenByOldFailures(command, base, head, change) ?? doubtAboutRed(base, head, difference, change);
    if (doubt) return doubt;
  }
  if (allow.testRemoval) return undefined;
  return doubtAboutEarlyExit(command, base, head, change) ?? (isRed(head) ? undefined : doubtAboutGreen(base, head));
}

function fixedIn(base: Report, head: Report, { gone }: Difference): Failure[] {
  const turnedGreen = gone.length === 0 && isRed(base) && !isRed(head);
  return turnedGreen ? [fromTail(`it failed (exit ${base.exit})`, base)] : listed(gone);
}

/** Beside named failures, lines that only hold an alarming word are their messages. */
function listed(findings: Finding[]): Failure[] {
  const firm = findings.filter((finding) => finding.firm);
  return (firm.length > 0 ? firm : findings).map(toFailure);
}

/** Firm findings first. A line of output is left out if the details of another failure, or of a crash, hold all of it. */
function withoutEchoes(findings: Finding[], crashes: Doubt[]): Finding[] {
  const linesOf = (text = "") => text.split("\n").flatMap((line) => (/\w/.test(line) ? line.trim() : []));
  const shown = new Set(crashes.flatMap(({ detail }) => linesOf(detail)));
  return findings
    .toSorted((a, b) => Number(b.firm) - Number(a.firm))
    .filter(({ kind, title, detail }) => {
      // Of two equal Python exceptions, the one that counts as new may carry the old one's frames.
      const own = detail?.startsWith('File "') ? [] : linesOf(detail);
      const isEcho = kind === "output" && [title, ...own].every((line) => shown.has(line));
      for (const line of linesOf(detail)) shown.add(line);
      return !isEcho;
    });
}

function toFailure({ id, kind, title, detail }: Finding): Failure {
  return detail === undefined ? { id, kind, title } : { id, kind, title, detail };
}

function fromCrash({ cause, detail }: Doubt, report: Report): Failure {
  return fromTail(cause, { tail: detail ?? report.tail });
}

function fromTail(cause: string, { tail }: Pick<Report, "tail">): Failure {
  return { id: `step\t${cause}`, kind: "output", title: cause, detail: tail || "It printed nothing." };
}
