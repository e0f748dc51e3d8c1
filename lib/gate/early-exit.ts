import type { Change } from "./change.ts";
import { isTestFile } from "./declared-tests.ts";
import { RUNS_DOCTEST } from "./readers/doctest.ts";
import { SUCCESS } from "./readers/general/classify.ts";
import type { Doubt, Report } from "./report.ts";

const EXIT_WITH_0 = /\b(?:_?exit|_Exit|quick_exit|Exit)!?(?:\( *(?:0|EXIT_SUCCESS)? *\)| 0\b)/;
/** doctest reports `sys.exit` in an example as a failure, but cannot catch this. */
const UNCATCHABLE_EXIT = /\b_exit\(/;
const PROSE = /\.(?:md|rst|txt|adoc|ya?ml)$/;
const ACCEPT = "--allow-test-removal accepts a shorter run.";

/** Code that ends its own process looks like a pass to CTest, and like a fix to a doctest that prints no totals. */
export function doubtAboutEarlyExit(command: string, base: Report, head: Report, change: Change): Doubt | undefined {
  return shorterOutput(base, head, change) ?? exitInProgram(head, change) ?? exitInDoctest(command, head, change);
}

function shorterOutput(base: Report, head: Report, { files }: Change): Doubt | undefined {
  const before = new Map(base.programEndings.map((ending) => [ending.name, ending]));
  let removed: Set<string> | undefined;
  for (const { name, lines, lastLine } of head.programEndings) {
    const old = before.get(name);
    if (!old || lines >= old.lines || lastLine === old.lastLine) continue;
    removed ??= new Set(files.flatMap((file) => file.removed.flatMap(wordsIn)));
    // The change may have taken out the statement that printed the line. Its longest word is the likeliest literal.
    const [word = ""] = wordsIn(old.lastLine).toSorted((a, b) => b.length - a.length);
    if (removed.has(word)) continue;
    const cause = `the test ${name} exits with 0 before the line that it ended with on the base`;
    return { cause, remedy: `Check that it still runs to its end; ${ACCEPT}` };
  }
  return undefined;
}

function exitInProgram({ programEndings }: Report, change: Change): Doubt | undefined {
  const unproven = programEndings.find(({ lastLine }) => !SUCCESS.test(lastLine));
  const path = unproven && fileThatAdds(EXIT_WITH_0, change);
  if (!path) return undefined;
  return {
    cause: `${path} now exits with 0, and nothing shows that the test ${unproven.name} got to its end`,
    remedy: `Have each test print "done" last, and run ctest with -V; ${ACCEPT}`,
  };
}

function exitInDoctest(command: string, { tests }: Report, change: Change): Doubt | undefined {
  const path = !tests && RUNS_DOCTEST.test(command) && fileThatAdds(UNCATCHABLE_EXIT, change);
  if (!path) return undefined;
  return {
    cause: `${path} now ends its process, and doctest prints no totals to show that every example ran`,
    remedy: "Run doctest with -v.",
  };
}

/** A call that only moves within its file is not new, and a new test may end as it likes. */
function fileThatAdds(call: RegExp, { files }: Change): string | undefined {
  const callsIn = (lines: string[]) => lines.filter((line) => call.test(line)).length;
  return files
    .filter(({ path, status }) => !PROSE.test(path) && !(status === "added" && isTestFile(path)))
    .find(({ added, removed }) => callsIn(added) > callsIn(removed))?.path;
}

function wordsIn(line: string): string[] {
  return line.match(/\p{L}+/gu) ?? [];
}
