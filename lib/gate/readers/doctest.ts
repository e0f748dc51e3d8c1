import type { Draft } from "./findings.ts";
import { countOf, type Format } from "./format.ts";

/** A call within a script or a recipe reaches the judge on a line of its own, without `python -m`. */
export const RUNS_DOCTEST = /(?:^|-m )doctest\b/m;

const PLACE = /^File "(.+)", line (\d+|\?), in (.+)/;
/** What an example wrote to stderr may stand before it. Expected output is indented. */
const PASSED = /^(?! {4}).*ok$/;
const PER_ITEM = /^\d+ items? (?:had no tests|passed all tests|had failures):$/;

/** Python's doctest with `-v`. Without it there are no totals, and the general reader takes the failures. */
export const doctest: Format = {
  tool: "doctest",
  cue: /^Trying:$|^\d+ items? had no tests:$/,
  read(found) {
    /** The first line of the example that is being tried, until it has a result. */
    let example: string | undefined;
    let failure: Draft | undefined;
    found.certain = false;

    return (line, next) => {
      const [, file, lineNumber, item = ""] = PLACE.exec(line) ?? [];
      if (line === "Trying:" || PER_ITEM.test(line)) {
        // With a process for each file, the next one carries on as if nothing had happened.
        if (example !== undefined) found.crash("an example ended doctest's process");
        [found.running, failure, example] = [true, undefined, line === "Trying:" ? next.trim() : undefined];
        found.certain ||= line !== "Trying:";
      } else if (!found.running) return false;
      else if (line.startsWith("Expecting")) found.certain = true;
      else if (example !== undefined && PASSED.test(line)) {
        // Its own totals include skipped examples in some versions and not in others.
        found.count({ passed: 1 });
        example = undefined;
      } else if (example !== undefined && file) {
        // In a text file, the item is the file's name again.
        failure = found.failedTest(file, file.endsWith(item) ? example : `${item}: ${example}`);
        [failure.title, example] = [`${file}:${lineNumber}: ${example}`, undefined];
      } else if (line === "Test passed." || line.startsWith("***Test Failed***")) {
        found.count({ failed: countOf(line, "failure") });
        found.running = false;
      } else if (failure && !isScaffolding(line)) found.explain(line);
      return true;
    };
  },
};

/** Rules, and doctest's own frames at the top of a traceback. */
function isScaffolding(line: string): boolean {
  return /^\*+$|^ +(?:Traceback \(|File "(?:<doctest |.*\/doctest\.py")|exec\(compile\(|[~^]+$)/.test(line);
}
