import { logLines } from "./log-lines.ts";
import { type Findings, identify } from "./readers/findings.ts";
import type { Format } from "./readers/format.ts";
import { GeneralReader } from "./readers/general/index.ts";
import { FORMATS, runsTests } from "./readers/index.ts";
import { readReports } from "./readers/report-file.ts";
import { Router } from "./readers/router.ts";
import type { Report, TestCounts } from "./report.ts";
import type { StepLog } from "./types.ts";

const TAIL_LINES = 15;

interface Reading {
  formats: { format: Format; found: Findings }[];
  general: GeneralReader;
  tail: string[];
}

/** Streams a step's log, and the reports that it wrote, into failures, totals and signs of an early end. */
export async function readLog(log: StepLog): Promise<Report> {
  const { formats, general, tail } = await readWith(FORMATS, log);
  const other = general.finish();
  for (const { format, found } of formats) checkCompleteness(format, found);
  if (log.exit === 0) dropEchoedFailures(formats);

  const sources = formats.map(({ found }) => found);
  const written = await readReports(log);
  // A report says again, and better, what a tool without a reader printed.
  const reportsAll = written !== undefined && (written.drafts.length > 0 || log.exit === 0);
  const repeatsLog = written?.tests && written.stops.length === 0 && sources.some(({ tests }) => tests);
  if (written && !repeatsLog) sources.push(written);
  if (!reportsAll) sources.push(general.found);
  if (general.signs.uncaught && sources.every(({ declared }) => declared === undefined)) {
    general.found.crash("an uncaught exception ended it", general.tracebacks.endingIn(tail));
  }

  const drafts = sources.flatMap((found) => found.drafts);
  const declared = sources.flatMap((found) => found.declared ?? []);
  return {
    exit: log.exit,
    timedOut: log.timedOut ?? false,
    tools: formats.map(({ format }) => format.tool),
    failures: identify(drafts.filter((draft) => !draft.warning)),
    warnings: log.exit === 0 ? [] : identify(drafts.filter((draft) => draft.warning)),
    // Next to a known runner, a line that looks like totals is more likely something that a test printed.
    tests: sumOf(sources.filter((found) => found !== general.found)) ?? general.found.tests,
    passedNames: sources.flatMap((found) => found.passedNames),
    skippedNames: sources.flatMap((found) => found.skippedNames),
    programEndings: sources.flatMap((found) => found.programEndings),
    declared: declared.length > 0 ? declared.reduce((sum, count) => sum + count) : undefined,
    stops: [...new Set([...sources, general.found])].flatMap((found) => found.stops),
    missing: general.signs.missing,
    other: reportsAll ? { ...other, unread: [] } : other,
    tail: tail.map((line) => line.slice(0, 300)).join("\n"),
  };
}

/** A sentence when the step could not run at all, so that no model turn need be spent on it. */
export function cannotRun(report: Report): string | undefined {
  if (report.exit === 0 || report.timedOut || report.tests || report.failures.some(({ firm }) => firm))
    return undefined;
  if (report.missing) return `It could not start: ${report.missing}`;
  if (report.exit === 127) return "Its command was not found (exit 127).";
  return report.exit === 126 ? "Its command cannot be executed (exit 126)." : undefined;
}

async function readWith(formats: Format[], log: StepLog): Promise<Reading> {
  const router = new Router(formats);
  const general = new GeneralReader();
  const passed = log.exit === 0;
  let early = 0;
  const read = (line: string, next: string) => {
    if (router.route(line, next)) early = general.found.drafts.length;
    else if (passed) general.skim(line);
    else general.read(line, next);
  };

  let tail: string[] = [];
  let held: string | undefined;
  for await (const lines of logLines(log.path, log.root)) {
    if (held === undefined && !passed && isBinary(lines)) {
      general.found.stop("its output is not text", "Have the check print UTF-8 text, and save logs as that.");
      break;
    }
    for (const line of lines) {
      if (held !== undefined) read(held, line);
      held = line;
    }
    tail = [...tail, ...lines.slice(-3 * TAIL_LINES).filter(Boolean)].slice(-TAIL_LINES);
  }
  if (held !== undefined) read(held, "");
  for (const draft of general.found.drafts.slice(early)) draft.late = true;

  const used = [...router.readers.values()];
  const mistaken = used.filter(({ found }) => !found.certain).map(({ format }) => format);
  if (mistaken.length === 0) return { formats: used, general, tail };
  const others = formats.filter((format) => !mistaken.includes(format));
  return readWith(others, log);
}

function isBinary(lines: string[]): boolean {
  const text = lines.join("\n");
  return text.replace(/[^\0\uFFFD]+/g, "").length > text.length / 4;
}

function checkCompleteness({ tool }: Format, found: Findings): void {
  found.atEnd?.();
  if (found.running) found.crash(`the output of ${tool} ends before its summary`);
  else if (found.stops.length === 0 && (found.declared ?? 0) > found.drafts.filter((draft) => !draft.warning).length) {
    found.stop(`${tool} counts more failures than it names`, "Use its default reporter, with no limit on output.");
  }
}

/** A pipe can hide a failing status, so errors count even after exit 0; but not those that passing tests print. */
function dropEchoedFailures(formats: Reading["formats"]): void {
  const testsRan = formats.some(({ format }) => runsTests(format));
  for (const { format, found } of formats) {
    const echoed = runsTests(format) ? !found.declared : testsRan && !found.declared;
    if (echoed) found.drafts = [];
    if (echoed && !runsTests(format)) found.stops.length = 0;
  }
}

function sumOf(sources: Findings[]): TestCounts | undefined {
  const counts = sources.flatMap(({ tests }) => tests ?? []);
  const sum = (outcome: keyof TestCounts) => counts.reduce((total, tests) => total + tests[outcome], 0);
  return counts.length > 0 ? { passed: sum("passed"), failed: sum("failed"), skipped: sum("skipped") } : undefined;
}
