import type { OtherOutput } from "../../report.ts";
import { type Draft, detach, Findings } from "../findings.ts";
import { indentOf } from "../format.ts";
import { FILE, scrub } from "../scrub.ts";
import { classify, headingOf, isResult, type LineKind, NAMED_BELOW } from "./classify.ts";
import { ResultOrder } from "./result-order.ts";
import { isSign, Signs } from "./signs.ts";
import { Totals } from "./totals.ts";
import { type TracebackPart, Tracebacks } from "./tracebacks.ts";

const MOST_SHAPES = 50_000;
/** How far below a message its file may be named. */
const REACH_LINES = 10;
/** What turbo, pnpm and concurrently put before each line of a task. */
const TASK_PREFIX =
  /^(?:[\w@/-]{1,60}:(?:test|lint|build|check|typecheck)[\w:-]{0,30}:|[\w@/.-]{1,60} (?:test|lint|check):|\[\d\d?\])(?: |$)/;
/** A failure's number in a list, or its position in a file named elsewhere. */
const ORDINAL =
  /^(?:\d+\)|\d+\/\d+|\[\d+\/\d+\]|\d+ -|\d+:\d+|\d+:?(?= )|L: *\d+ \| P: *\d+|\^[-^]*|not ok \d+|[✗✘×] +\d+ )|\(\d+\/\d+\)|\bTest +#\d+/g;
const TALLY = /\b\d+ (?:\w+ )?(?:error|warning|problem|issue|failure|file|test|target)s?\b|the above file|\b\d+\.\d+/g;
const HAS_TOTALS =
  /\d (?:\w+ )?(?:pass|good|ok|succe|test|spec|example|run|scenario|case|skip|pending|ignored|todo)|(?:pass|passed|tests?|total|run|skipped)[:= ] *\d/i;
const COUNTS_NO_TESTS = /^(?:test )?(?:suites|files)\b(?!=)|^\d+ (?:feature|rule|step)s? /i;
const NEVER_LOADED = /"before (?:all|each)" hook|\bsetUp(?:Class|Module)\b|_FailedTest|Uncaught exception in/;

/** What is known of all lines that differ only in their numbers. */
interface Shape {
  kind: LineKind | "summary";
  isSign: boolean;
  isResult: boolean;
  /** The scrubbed line, once it is needed. */
  scrubbed?: string;
}

/** Reads the lines that no format claims. Whatever it cannot tell to be harmless is kept for comparison. */
export class GeneralReader {
  readonly found = new Findings();
  readonly signs = new Signs(this.found);
  readonly tracebacks = new Tracebacks();
  readonly #totals = new Totals();
  readonly #order = new ResultOrder();
  readonly #shapes = new Map<string | number | bigint, Shape>();
  readonly #unread = new Map<string, number>();
  /** The indented lines that enclose this one, such as a suite's name. */
  readonly #outline: { indent: number; name: string }[] = [];
  #tracebackPart: TracebackPart | undefined;
  #heading = "";
  #previous = "";
  /** The next line, when it has been read already as the name of a failure. */
  #nameBelow = "";
  #sinceFinding = Infinity;
  #results = 0;
  #failedResults = 0;
  #overflowed = false;

  /** For a step that passed, all that matters is how much it did. */
  skim(line: string): void {
    const text = line.trimStart();
    if (isResult(text)) this.#results++;
    if (text.length < 200 && HAS_TOTALS.test(text) && this.#shapes.size < MOST_SHAPES) {
      const bare = text.replace(TASK_PREFIX, "").trimStart();
      if (this.#shapeOf(bare)?.kind === "summary") this.#addTotals(bare);
    }
  }

  read(whole: string, next: string): void {
    if (this.#overflowed) return;
    const line = whole.replace(TASK_PREFIX, "");
    this.#tracebackPart = this.tracebacks.watch(line);
    if (this.#tracebackPart !== "raise") this.#readLine(line, next);
  }

  finish(): OtherOutput {
    const { declared, tests, countsErrors } = this.#totals;
    Object.assign(this.found, { declared, tests });
    const { scripts, failedTargets, keptGoing } = this.signs;
    const results = this.#results && this.#results + this.#failedResults;
    const endsAtFailure = this.#order.endsAtFailure(declared);
    return { unread: [...this.#unread], countsErrors, results, endsAtFailure, scripts, failedTargets, keptGoing };
  }

  #readLine(line: string, next: string): void {
    const text = line.trimStart();
    const shape = text === "" ? undefined : this.#shapeOf(text);
    if (!shape || (shape.isSign && this.signs.watch(line))) return;
    this.#sinceFinding++;
    if (shape.isResult) this.#results++;
    this.#order.watch(shape, text);
    // Carets underline source code, which may hold any word.
    const isSource = shape.kind !== "located" && next.includes("^") && /^ *~*\^[~^-]*(?:$| SC\d)/.test(next);
    if (line === this.#nameBelow) this.#nameBelow = "";
    else if (isSource && !text.startsWith("^")) this.#explain(line);
    else this.#readAs(shape, line, text, next);
    this.#previous = text;
  }

  #readAs(shape: Shape, line: string, text: string, next: string): void {
    const { kind } = shape;
    const indent = line.length - text.length;
    if (kind === "summary") this.#addTotals(text);
    else if (kind === "passed") this.#sinceFinding = Infinity;
    else if (kind === "noise") this.#explain(line);
    else if (kind === "frame") this.#onFrame(line);
    else if (kind === "place") this.#onPlace(line, text);
    else if (kind === "heading") {
      this.#heading = headingOf(text);
      const standsAlone = this.#heading === text && (next === "" || (indentOf(next) <= indent && FILE.test(next)));
      if (standsAlone) this.#add(text, "objection");
    } else if (kind === "failed" && NAMED_BELOW.test(text)) {
      this.#nameBelow = next;
      this.#add(`${text} ${next.trim()}`, kind, "", /^File "(.+?)"/.exec(this.#previous)?.[1]);
    } else {
      shape.scrubbed ??= scrubUnread(text);
      const parent = this.#enclosing(indent, shape.scrubbed);
      if (kind === "failed" && !shape.isResult) this.#failedResults++;
      if (kind === "unread") this.#addUnread(parent ? `${parent}\t${shape.scrubbed}` : shape.scrubbed, line);
      else this.#add(text, kind, parent, indent > 0 || /^[\d^]|^L:/.test(text) ? this.#heading : "");
    }
  }

  #add(text: string, kind: LineKind, parent = "", heading = ""): void {
    if (this.found.isFull()) return;
    const own = FILE.exec(scrub(text.slice(0, 400)))?.[0];
    const firm = kind !== "alarm" && kind !== "warning";
    const message = (firm ? text : text.replace(TALLY, "")).replace(ORDINAL, "");
    if (!firm) this.#explain(text);
    this.#sinceFinding = 0;
    const draft = this.found.add({
      kind: "output",
      file: (own ?? heading).replace(/^\.\//, ""),
      name: own || !parent ? message : `${parent} > ${message}`,
      title: own || !heading ? text : `${heading}: ${text}`,
      detail: [],
      firm,
      warning: kind === "warning" || kind === "objection",
      unloaded: NEVER_LOADED.test(text) || undefined,
    });
    if (this.#tracebackPart === "exception") draft.detail = [...this.tracebacks.places];
    else this.tracebacks.expectFor(draft);
  }

  #addUnread(key: string, line: string): void {
    const times = this.#unread.get(key) ?? 0;
    if (times > 0 || this.#unread.size < MOST_SHAPES) this.#unread.set(key, times + 1);
    else this.#overflow();
    this.#explain(line);
  }

  /** The first frame in the project under a message tells which file it is about. */
  #onFrame(line: string): void {
    const unplaced = this.#unplaced(REACH_LINES);
    if (unplaced) unplaced.file = projectFileIn(line);
    this.#explain(line);
  }

  #onPlace(line: string, text: string): void {
    const [file, unplaced] = [projectFileIn(text), this.#unplaced(1)];
    if (file && unplaced) Object.assign(unplaced, { file, firm: true });
    else if (file) this.#add(`${/[\w@./\\-]+:[\d:]*\d/.exec(text)?.[0]}: ${this.#previous}`, "located");
    if (!file || unplaced) this.#explain(line);
  }

  #unplaced(withinLines: number): Draft | undefined {
    return this.found.last?.file === "" && this.#sinceFinding <= withinLines ? this.found.last : undefined;
  }

  #explain(line: string): void {
    if (this.#sinceFinding <= REACH_LINES && !this.#tracebackPart) this.found.explain(line);
  }

  #enclosing(indent: number, name: string): string {
    // Whatever a test prints starts at the margin, and must not end its suite.
    if (indent === 0) return "";
    while ((this.#outline.at(-1)?.indent ?? 0) >= indent) this.#outline.pop();
    const parent = this.#outline.at(-1)?.name ?? "";
    this.#outline.push({ indent, name });
    return parent;
  }

  #addTotals(text: string): void {
    const summary = COUNTS_NO_TESTS.test(text) ? {} : classify(text);
    if (typeof summary !== "string") this.#totals.add(summary);
    this.#sinceFinding = Infinity;
  }

  /** Long logs repeat a few lines with other numbers, so each such line is classified once. */
  #shapeOf(text: string): Shape | undefined {
    const key = text.length > 400 ? Bun.hash(withoutNumbers(text)) : withoutNumbers(text);
    const known = this.#shapes.get(key);
    if (known) return known;
    if (this.#shapes.size >= MOST_SHAPES) return this.#overflow();
    const ends = text.length > 400 ? `${text.slice(0, 300)} ${text.slice(-100)}` : text;
    const classified = classify(ends);
    const kind = typeof classified === "string" ? classified : "summary";
    // A test's name may hold any word.
    const isName = kind === "passed" || kind === "failed";
    const shape = { kind, isSign: !isName && isSign(ends), isResult: kind !== "summary" && isResult(text) } as const;
    this.#shapes.set(typeof key === "string" ? detach(key) : key, shape);
    return shape;
  }

  #overflow(): undefined {
    const remedy = "Make the check quieter, or have it write a JUnit XML or SARIF report.";
    this.found.stop(`it prints more than ${MOST_SHAPES} different lines in no known format`, remedy);
    this.#overflowed = true;
  }
}

/** The form in which unread lines are compared: without their numbers. */
export function scrubUnread(text: string): string {
  if (text.length > 1000) return detach(`${withoutNumbers(text).slice(0, 120)}…${Bun.hash(withoutNumbers(text))}`);
  return detach(withoutNumbers(scrub(text.replace(ORDINAL, ""))).replace(/0(?:\.0)+/g, "0"));
}

function withoutNumbers(text: string): string {
  return text.replace(/\d[\da-f]*/g, "0");
}

function projectFileIn(frame: string): string {
  const file = /(?<![\w@./\\-])([\w@./\\-]+\.\w+)(?::\d|", line)/.exec(frame.replace("file://", ""))?.[1] ?? "";
  const foreign = /^(?:\/|\.\.)|node_modules|site-packages/.test(file) || frame.includes("node:");
  return foreign ? "" : detach(file.replace(/^\.\//, ""));
}
