import type { Change } from "./change.ts";
import { RUNS_DOCTEST } from "./readers/doctest.ts";
import type { Report } from "./report.ts";
import type { Failure } from "./types.ts";

const NAMES_SHOWN = 10;

/** Tests that ran on the base and no longer do, going by the runners' own totals and names. */
export function findMissingTests(base: Report, head: Report): Failure[] {
  if (!base.tests) return [];
  const ranBefore = ranIn(base);
  const skippedBefore = new Set(base.skippedNames);
  const newlySkipped = head.skippedNames.filter((name) => ranBefore.has(name) && !skippedBefore.has(name));
  const [before, after] = [base, head].map(({ tests }) => (tests ? tests.passed + tests.failed : 0)) as [
    number,
    number,
  ];
  // A base that stopped early has not shown all of its skips.
  const moreSkipped = base.stops.length > 0 ? 0 : (head.tests?.skipped ?? 0) - base.tests.skipped;

  if (newlySkipped.length > 0 || moreSkipped > 0) {
    const count = Math.max(newlySkipped.length, moreSkipped);
    return [
      missing(
        "skipped",
        `${count} more ${count === 1 ? "test is" : "tests are"} skipped than on the base`,
        newlySkipped,
      ),
    ];
  }
  if (after >= before) return [];
  const gone = head.passedNames.length > 0 || base.passedNames.length === 0 ? ranBefore.difference(ranIn(head)) : [];
  return [missing("fewer", `Fewer tests ran: ${after}, against ${before} on the base`, [...gone])];
}

/** Without `-v` doctest prints no totals, so only the diff shows that an example is gone. */
export function findMissingExamples(command: string, base: Report, { files }: Change): Failure[] {
  if (base.tests || !RUNS_DOCTEST.test(command)) return [];
  const examplesIn = (lines: string[]) => lines.filter((line) => line.trimStart().startsWith(">>> ")).length;
  const lost = files.reduce((sum, { added, removed }) => sum + examplesIn(removed) - examplesIn(added), 0);
  return lost > 0 ? [missing("examples", `Fewer doctest examples are left: ${lost} gone`, [])] : [];
}

function ranIn({ passedNames, failures }: Report): Set<string> {
  return new Set([...passedNames, ...failures.filter(({ kind }) => kind === "test").map(({ key }) => key)]);
}

function missing(id: string, title: string, names: string[]): Failure {
  const shown = names.slice(0, NAMES_SHOWN).map((name) => name.trim().replace("\t", ": "));
  const advice = "Every test that ran on the base must still run, unless the task has --allow-test-removal.";
  return { id: `weakened\t${id}`, kind: "weakened", title, detail: [...shown, advice].join("\n") };
}
