import { type Draft, detach } from "../findings.ts";
import { indentOf } from "../format.ts";

const FRAME = /^ {2,}File "(.+)", line \d/;
const LIBRARY = /^(?:[/<]|\.\.)|(?:site|dist)-packages/;
const CHAINED = /^(?:During handling of|The above exception was)/;
const AFTER_MESSAGE = /^(?:[=-]{10}|Traceback \()/;
/** How far below a failure its traceback may begin. */
const REACH_LINES = 6;
const MOST_FRAMES = 4;
const MOST_MESSAGE_LINES = 8;
const SHOWN_CHARACTERS = 200;

/** `raise` is a library's raise statement, which only says what the exception will. */
export type TracebackPart = "frame" | "raise" | "exception";

/**
 * Follows Python's tracebacks. They put the place of an error last, often too far down for a failure's first lines,
 * and its message after that.
 */
export class Tracebacks {
  /** The places in the latest traceback: its frames in the project, or else its innermost one. */
  places: string[] = [];
  /** The latest exception's message, which may have several lines. */
  #message: string[] = [];
  #inMessage = false;
  /** Each has its place and its line of source. The outermost is kept, and the innermost few. */
  #projectFrames: string[][] = [];
  #innermost: string[] = [];
  /** That of the frames, while a traceback is being read. */
  #indent: number | undefined;
  /** The failure that the traceback explains, and what was said of it before. */
  #owner: { draft: Draft; preface?: string[] } | undefined;
  #sinceOwner = Infinity;

  /** A traceback that follows belongs to this failure, or to the failed test whose message this is. */
  expectFor(draft: Draft): void {
    if (draft.firm) this.#inMessage = false;
    const isMessage = !draft.firm && this.#sinceOwner <= REACH_LINES;
    if (this.#indent === undefined && !isMessage) [this.#owner, this.#sinceOwner] = [{ draft }, 0];
  }

  watch(line: string): TracebackPart | undefined {
    const file = FRAME.exec(line)?.[1];
    if (file) return this.#onFrame(line, file);
    if (this.#indent !== undefined)
      return indentOf(line) > this.#indent ? this.#onSource(line) : this.#onException(line);
    if (this.#inMessage) this.#onMessage(line);
    this.#sinceOwner = CHAINED.test(line) ? 0 : this.#sinceOwner + 1;
    return undefined;
  }

  /** The latest traceback in short, if its exception is among these lines. */
  endingIn(lines: string[]): string | undefined {
    const [exception] = this.#message;
    const isAmong = exception && lines.some((line) => line.includes(exception));
    return isAmong ? [...this.places, ...this.#message].join("\n") : undefined;
  }

  #onFrame(line: string, file: string): TracebackPart {
    if (this.#indent === undefined) [this.#indent, this.#projectFrames] = [indentOf(line), []];
    this.#innermost = [shown(line)];
    if (!LIBRARY.test(file)) this.#projectFrames.push(this.#innermost);
    if (this.#projectFrames.length > MOST_FRAMES) this.#projectFrames.splice(1, 1);
    return "frame";
  }

  #onSource(line: string): TracebackPart {
    if (this.#innermost.length > 1) return "frame";
    this.#innermost.push(`  ${shown(line)}`);
    const inLibrary = this.#innermost !== this.#projectFrames.at(-1);
    return inLibrary && /^ +raise /.test(line) ? "raise" : "frame";
  }

  #onException(line: string): TracebackPart {
    this.places = this.#projectFrames.length > 0 ? this.#projectFrames.flat() : this.#innermost;
    [this.#message, this.#inMessage] = [[shown(line)], true];
    const owner = this.#sinceOwner <= REACH_LINES ? this.#owner : undefined;
    if (owner) {
      owner.preface ??= owner.draft.detail.filter((said) => /\w/.test(said));
      owner.draft.detail = [...owner.preface, ...this.places, ...this.#message];
    }
    // Only a chained traceback may follow for the same failure.
    [this.#indent, this.#owner, this.#sinceOwner] = [undefined, owner, Infinity];
    return "exception";
  }

  #onMessage(line: string): void {
    this.#inMessage = this.#message.length < MOST_MESSAGE_LINES && !AFTER_MESSAGE.test(line) && !CHAINED.test(line);
    if (!this.#inMessage || line === "") return;
    const text = detach(line.slice(0, SHOWN_CHARACTERS));
    this.#message.push(text);
    this.#owner?.draft.detail.push(text);
  }
}

function shown(line: string): string {
  return detach(line.trim().slice(0, SHOWN_CHARACTERS));
}
