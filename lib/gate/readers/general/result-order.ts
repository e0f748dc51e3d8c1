import type { LineKind } from "./classify.ts";

/** One character for each test, perhaps with a count after them. */
const DOTS = /^[.FEsS*]+(?= +\d+ \/ \d|$)/;

/** Follows the order of results, to tell whether a run went on after its first failure. */
export class ResultOrder {
  #listsResults = false;
  #failures = 0;
  #wentOn = false;

  watch({ kind, isResult }: { kind: LineKind | "summary"; isResult: boolean }, text: string): void {
    if (this.#wentOn) return;
    if (kind === "failed") this.#failures++;
    else if (kind === "passed" || isResult) this.#onResult(false);
    else if (kind === "noise") for (const mark of DOTS.exec(text)?.[0] ?? "") this.#onResult("FE".includes(mark));
  }

  /** `declared` is the number of failures by the log's own totals. */
  endsAtFailure(declared: number | undefined): boolean {
    if (this.#wentOn || this.#failures === 0) return false;
    return declared === undefined ? this.#failures === 1 : declared === 1 && this.#listsResults;
  }

  #onResult(failed: boolean): void {
    this.#listsResults = true;
    this.#wentOn ||= this.#failures > 0;
    if (failed) this.#failures++;
  }
}
