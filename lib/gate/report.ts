import type { Failure } from "./types.ts";

/** What one log says. It is plain data, and holds nothing about the other side. */
export interface Report {
  exit: number;
  timedOut: boolean;
  /** The formats that were recognised. */
  tools: string[];
  failures: Finding[];
  /** They count as failures only where they can be what turns the step red. */
  warnings: Finding[];
  /** Absent when no test runner gave its totals. */
  tests?: TestCounts;
  passedNames: string[];
  skippedNames: string[];
  /** For each passing test that its runner judges by exit status alone. */
  programEndings: ProgramEnding[];
  /** How many failures the summaries own up to. Absent when there is no summary. */
  declared?: number;
  /** Signs that the step did not get to its end. */
  stops: Doubt[];
  /** The line that shows that the command is missing. */
  missing?: string;
  other: OtherOutput;
  /** The last lines, to show when nothing better was found. */
  tail: string;
}

/** A failure as a reader found it, with what the comparison needs to know about it. */
export interface Finding extends Failure {
  /** The id without the number that tells copies apart: fields joined by tabs, the file first. */
  key: string;
  /** It names a place in a file or carries a failed test's mark, so it is more than an alarming word. */
  firm?: boolean;
  /** A test file or its set-up broke, so its tests did not run. */
  unloaded?: boolean;
  /** It comes after all that the known tools printed, so no test printed it. */
  late?: boolean;
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** How a test program's output ended. It has no lines if the runner did not show them. */
export interface ProgramEnding {
  name: string;
  lines: number;
  /** Scrubbed of numbers, times and paths. */
  lastLine: string;
}

/** Why a run may not show all that is wrong, most often because it stopped early. */
export interface Doubt {
  /** A clause that is equal on both sides for the same cause. */
  cause: string;
  remedy: string;
  /** Not by design: when only the changed tree does it, the change is at fault. */
  crash?: boolean;
  /** Where it crashed, if the log tells that better than its last lines do. */
  detail?: string;
}

/** What the general reader learned from lines that belong to no known format. */
export interface OtherOutput {
  /** Scrubbed lines that are neither failures nor known to be harmless, with how often each occurs. */
  unread: [line: string, times: number][];
  /** A summary counts failures apart from warnings. */
  countsErrors: boolean;
  /** Lines that give one item's result, where at least one is not a failure. */
  results: number;
  /** One test failed, and nothing shows that the run went on. */
  endsAtFailure?: boolean;
  /** Commands that a package manager echoed. */
  scripts: string[];
  /** The targets that make gave up on. */
  failedTargets: string[];
  /** make went on after a failure. */
  keptGoing: boolean;
}
