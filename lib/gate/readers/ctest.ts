import { addDetail, detach, type Findings, MOST_FINDINGS } from "./findings.ts";
import { countOf, type Format } from "./format.ts";
import { classify } from "./general/classify.ts";
import { scrubUnread } from "./general/index.ts";

const START = /^ +Start +(\d+): (.+)/;
const RESULT = /^ *(?:\d+\/(\d+))? +Test +#(\d+): .*?(?: {3}Passed|\*\*\*(.+?)(?: +[\d.]+ sec)?$)/;
/** With `-V`, each line that a test prints follows the test's number. */
const NUMBERED = /^(\d+):(?: (.*))?$/;
const EPILOGUE =
  /^(?:Total Test time|The following tests|\t *\d+ - |Errors while running CTest|Output from these tests|Use "--rerun-failed|\w+ Time Summary:)|sec\*proc/;
const MAY_BE_A_FAILURE = /fail|error|not ok|assert|[✗✘✕✖×❌●]/i;

/** One test, which to CTest is a program and its exit status. */
interface Program {
  name: string;
  /** "Passed", or CTest's words for anything else. */
  result?: string;
  /** CTest is still telling how it starts the program. */
  inPreamble?: boolean;
  lines: number;
  lastLine: string;
  detail: string[];
  /** The failures that the program names itself, since it may hold many cases. */
  cases: { line: string; detail: string[] }[];
}

export const ctest: Format = {
  tool: "ctest",
  cue: /^ +Start +\d+: ./,
  read(found) {
    const programs = new Map<string, Program>();
    /** `--output-on-failure` prints a program's output after its result. */
    let ended: Program | undefined;
    let verbose = false;
    let planned = 0;
    found.certain = false;
    found.atEnd = () => recordAll(found, programs);

    function onSummary(line: string): void {
      if (programs.size < planned) found.stop("CTest stopped before its last test", "Remove --stop-on-failure.");
      found.count({ failed: countOf(line, "tests? failed") });
      recordAll(found, programs);
      [found.running, verbose] = [false, false];
    }

    function onOutput(line: string): void {
      const [, number = "", text = ""] = NUMBERED.exec(line) ?? [];
      const program = programs.get(number);
      if (program && text.startsWith("Test command:") && program.lines === 0) {
        [verbose, program.inPreamble] = [true, true];
      } else if (!verbose) addOutput(ended, line);
      else if (program?.inPreamble) program.inPreamble = !text.startsWith("Test timeout computed");
      else addOutput(program, text);
    }

    return (line) => {
      const [, started, name = ""] = START.exec(line) ?? [];
      const [, total, number, result = "Passed"] = RESULT.exec(line) ?? [];
      if (started) {
        // A test that is repeated counts by its last run.
        programs.set(started, { name: detach(name), lines: 0, lastLine: "", detail: [], cases: [] });
        [found.running, ended] = [true, undefined];
      } else if (!found.running) return EPILOGUE.test(line);
      else if (number) {
        [found.certain, ended, planned] = [true, programs.get(number), Number(total ?? planned)];
        if (ended) Object.assign(ended, { result }, result === "Passed" && { detail: [], cases: [] });
      } else if (/^\d+% tests passed\b/.test(line)) onSummary(line);
      else onOutput(line);
      return true;
    };
  },
};

function addOutput(program: Program | undefined, line: string): void {
  if (!program || line === "") return;
  program.lines++;
  program.lastLine = line;
  if (namesFailure(line) && program.cases.length < MOST_FINDINGS)
    program.cases.push({ line: detach(line), detail: [] });
  else addDetail((program.cases.at(-1) ?? program).detail, line);
}

function namesFailure(line: string): boolean {
  const kind = MAY_BE_A_FAILURE.test(line) && classify(line.trim().slice(0, 400));
  return kind === "failed" || kind === "located";
}

/** Moves the tests that have a result into `found`. */
function recordAll(found: Findings, programs: Map<string, Program>): void {
  for (const { name, result, lines, lastLine, detail, cases } of programs.values()) {
    if (result === "Passed") {
      found.passed("", name);
      found.count({ passed: 1 });
      found.programEndings.push({ name, lines, lastLine: scrubUnread(lastLine.trim()) });
    } else if (result === "Skipped" || result === "Not Run (Disabled)") {
      found.skipped("", name);
      found.count({ skipped: 1 });
    } else if (result) {
      found.failedTest("", name, [result, ...detail]);
      for (const { line, detail } of cases) {
        // TAP numbers its cases by their order.
        found.diagnostic("", `${name}: ${line.replace(/^ *not ok \d+/, "not ok")}`, `${name}: ${line}`).detail = detail;
      }
    }
  }
  programs.clear();
}
