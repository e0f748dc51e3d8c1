import type { Doubt, Finding, ProgramEnding, TestCounts } from "../report.ts";
import { scrub, scrubName } from "./scrub.ts";

export const MOST_FINDINGS = 50_000;
const TOO_MANY = `it reports more than ${MOST_FINDINGS} problems`;
const MOST_DETAILED = 5_000;
const DETAIL_LINES = 12;
const SHOWN_CHARACTERS = 300;
const STACK_FRAME = /^\s*(?:at |❯ )/;
const FOREIGN_FRAME = /node_modules|node:|<anonymous>\)$|org\.junit|java\.base/;

/** A finding that a reader may still add to. */
export interface Draft {
  kind: Finding["kind"];
  file: string;
  /** A test's suites and name, or a diagnostic's rule and message. */
  name: string;
  title?: string;
  detail: string[];
  warning?: boolean;
  firm?: boolean;
  unloaded?: boolean;
  late?: boolean;
}

/** Where one reader puts what it finds. Its memory is bounded, whatever the log holds. */
export class Findings {
  drafts: Draft[] = [];
  readonly passedNames: string[] = [];
  readonly skippedNames: string[] = [];
  readonly programEndings: ProgramEnding[] = [];
  stops: Doubt[] = [];
  tests?: TestCounts;
  declared?: number;
  /** A test run has begun and has not printed its summary. */
  running = false;
  /** Cleared while the cue may have been another tool's line. If it stays so, the log is read without this format. */
  certain = true;
  /** The draft that `explain` adds to. */
  last?: Draft;
  /** Called after the last line, for output that has no closing line of its own. */
  atEnd?: () => void;

  add(draft: Draft): Draft {
    this.last = draft;
    if (this.isFull()) return draft;
    this.drafts.push(draft);
    draft.name = detach(draft.name);
    draft.file = detach(draft.file);
    draft.title &&= detach(draft.title.trim().slice(0, SHOWN_CHARACTERS));
    return draft;
  }

  /** Past the limit nothing more is kept, and the run counts as unfinished. */
  isFull(): boolean {
    if (this.drafts.length < MOST_FINDINGS) return false;
    this.stop(TOO_MANY, "Narrow the check, for example with {changed}.");
    return true;
  }

  failedTest(file: string, name: string, detail: string[] = []): Draft {
    const draft = this.add({ kind: "test", file, name, detail: [], firm: true });
    for (const line of detail) this.explain(line);
    return draft;
  }

  /** A test file that failed as a whole. The first line of its detail becomes part of its identity. */
  brokenFile(file: string, detail: string[] = []): Draft {
    return Object.assign(this.failedTest(file, "", detail), { unloaded: true });
  }

  diagnostic(file: string, name: string, title: string, warning = false): Draft {
    return this.add({
      kind: "diagnostic",
      file: file.replace(/^\.\//, ""),
      name,
      title,
      detail: [],
      warning,
      firm: true,
    });
  }

  explain(line: string): void {
    if (this.last && this.drafts.length <= MOST_DETAILED) addDetail(this.last.detail, line);
  }

  passed(file: string, name: string): void {
    if (this.passedNames.length < MOST_FINDINGS) this.passedNames.push(detach(testKey(file, name)));
  }

  skipped(file: string, name: string): void {
    if (this.skippedNames.length < MOST_FINDINGS) this.skippedNames.push(detach(testKey(file, name)));
  }

  /** Adds a summary's totals. */
  count({ passed = 0, failed = 0, skipped = 0 }: Partial<TestCounts>): void {
    this.tests ??= { passed: 0, failed: 0, skipped: 0 };
    this.tests.passed += passed;
    this.tests.failed += failed;
    this.tests.skipped += skipped;
    this.declare(failed);
  }

  declare(failures: number): void {
    this.declared = (this.declared ?? 0) + failures;
  }

  stop(cause: string, remedy: string, crash = false, detail?: string): void {
    if (this.stops.length < 100 && !this.stops.some((stop) => stop.cause === cause)) {
      this.stops.push({ cause, remedy, crash, detail });
    }
  }

  /** Takes back a stop that later output has disproved. */
  withdraw(cause: string): void {
    this.stops = this.stops.filter((stop) => stop.cause !== cause);
  }

  crash(cause: string, detail?: string): void {
    this.stop(cause, "Fix the crash on the base, or leave what crashes out of the check.", true, detail);
  }
}

/** Keeps the start of a message and the first stack frame in the project. */
export function addDetail(detail: string[], line: string): void {
  if (line === "" || detail.length > DETAIL_LINES) return;
  const wanted = STACK_FRAME.test(line)
    ? !FOREIGN_FRAME.test(line) && !detail.some((kept) => STACK_FRAME.test(kept))
    : detail.length < DETAIL_LINES;
  if (wanted) detail.push(detach(line.slice(0, SHOWN_CHARACTERS)));
}

/** Gives each draft its identity. Copies of one problem are numbered, so that a second copy is new. */
export function identify(drafts: Draft[]): Finding[] {
  const copies = new Map<string, number>();
  return drafts.map((draft) => {
    const { kind, file, name, detail, firm, unloaded, late } = draft;
    const key = draftKey(draft);
    const copy = (copies.get(key) ?? 0) + 1;
    copies.set(key, copy);
    const title = draft.title ?? [file, name || "failed as a whole"].filter(Boolean).join(": ");
    return { id: copy > 1 ? `${key}\t#${copy}` : key, key, kind, title, detail: dedent(detail), firm, unloaded, late };
  });
}

/** The file that a finding is about, or "" if it names none. */
export function fileOf({ key }: Finding): string {
  return key.slice(0, key.indexOf("\t"));
}

/** A slice of a string keeps the whole chunk of the log alive; a copy does not. */
export function detach(text: string): string {
  return Buffer.from(text).toString();
}

function draftKey({ kind, file, name, detail, unloaded }: Draft): string {
  if (unloaded && name === "") return `${file}\t${scrub(detail[0] ?? "")}`;
  return kind === "test" ? testKey(file, name) : `${file}\t${scrub(name)}`;
}

function testKey(file: string, name: string): string {
  return `${file}\t${scrubName(name)}`;
}

function dedent(lines: string[]): string | undefined {
  if (lines.length === 0) return undefined;
  const margin = Math.min(...lines.map((line) => line.length - line.trimStart().length));
  return lines.map((line) => line.slice(margin)).join("\n");
}
