import type { Report } from "../report.ts";
import type { Call, ChainEnd, Flow } from "../steps/flow.ts";
import type { Judgement } from "../types.ts";

/** The programs behind a reader, where their names differ from its. */
const PROGRAMS: Record<string, RegExp> = { gcc: /^(g?cc|[gc]\+\+|clang(\+\+)?)$/, tap: /^(node|tape?|bats|prove)$/ };
const NEVER_COUNTS_TESTS = /^(tsc|eslint|biome|prettier|ruff|mypy|black|flake8|rubocop|shellcheck|g?cc|clang)$/;
const RUNS_TESTS = / (test|t|nextest|--test)( |$)/;

/** A red step passes only if its log shows that every chain in it got to its last command. */
export function doubtAboutChains(
  flow: Flow,
  report: Report,
): Pick<Judgement, "verdict" | "reason" | "remedy"> | undefined {
  const cut = flow.ends.find((end) => mayBeCut(end, report) && !end.calls.some((call) => ran(call, flow, report)));
  if (!cut) return undefined;
  const later = cut.calls[0] ? `\`${cut.calls[0].text.slice(0, 80)}\`` : "its later commands";
  return {
    verdict: "inconclusive",
    reason: `It fails as on the base, which may keep ${later} from running.`,
    remedy: "Give each command in it its own --verify, or fix the old failure.",
  };
}

function mayBeCut({ behind }: ChainEnd, { other: { failedTargets } }: Report): boolean {
  return !behind || failedTargets.length === 0 || failedTargets.some((target) => behind.includes(target));
}

/** The log holds output that no other of the step's commands can have printed. */
function ran(call: Call, { calls }: Flow, { tools, tests }: Report): boolean {
  const mayCountTests = calls.filter(({ tool }) => !NEVER_COUNTS_TESTS.test(tool));
  if (tests && mayCountTests.length === 1 && mayCountTests[0] === call) return true;
  return tools.some((reader) => {
    const sources = calls.filter(({ tool }) => PROGRAMS[reader]?.test(tool) ?? tool === reader);
    // `go vet` and `go test` share a reader, but only one counts tests.
    const testers = tests ? sources.filter(({ text }) => RUNS_TESTS.test(text)) : [];
    return [sources, testers].some(([only, other]) => only === call && !other);
  });
}
