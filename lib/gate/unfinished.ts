import type { Change } from "./change.ts";
import type { Doubt, Report } from "./report.ts";
import { doubtAboutUnreadCode } from "./unread-code.ts";

/** Commands that prepare for a check and are none themselves. */
const PRELUDE =
  /^(?:$|(?:cd|export|source|\.|set|trap|unset|echo|printf|true|exit|mkdir|rm|cp|pushd|popd|\[|test|\w+=\S*$)(?:[ )}]|$))/;
const RUNS_TESTS =
  /(?<![\w./-])(?:test(?::\S+)?|nextest|pytest|unittest|jest|vitest|mocha|ava|rspec|phpunit|ctest|prove|bats|jasmine|uvu|tape?|--test)(?![\w./-])/;
const FAIL_FAST =
  / --?(?:no-)?(?:bail|fail-?fast|stop(?:-on-\w+)?|abort|next-failure|max-failures|gtest_fail_fast)(?:[= ](?:\d+|false))?(?![\w-])|(?<=\b(?:mocha|uvu)\b[^\n]{0,200}) -b\b|(?<=\b(?:unittest|doctest|nose2)\b[^\n]{0,200}) -(?:[fF]|o ?FAIL_FAST)\b/g;
const DOCTEST_OF_MANY = /(?:^|-m )doctest(?: +-\S+(?: [A-Z_]+)?)* +(?:\S*\*|\S+\.\w+ +[\w./])/m;
const COMPILERS = ["tsc", "cargo", "go", "gcc"];
/** Other names under which a recognised tool is run. */
const ALIASES: Record<string, string> = {
  gcc: "g?cc|g\\+\\+|clang",
  cargo: "cargo|rustc",
  tap: "tape?|node|bats|prove",
  ruff: "ruff|flake8|pylint",
  mvn: "mvnw?",
};

/** Why a red run may hide a new failure behind an old one, beyond what its own output admits. */
export function hiddenByOldFailures(command: string, base: Report, head: Report, change: Change): Doubt | undefined {
  const commands = [command, ...head.other.scripts];
  return (
    commands.map((text) => brokenChain(text, head) ?? failFast(text)).find(Boolean) ??
    stoppedMake(command, head) ??
    stoppedMaven(command, head) ??
    testsNeverRan(commands, head) ??
    doubtAboutUnreadCode(command, head, change) ??
    endedAtFailure(command, base, head)
  );
}

/** Whether the command is one call of a recognised tool, which then printed everything in the log. */
export function isSingleTool(command: string, { tools }: Report): boolean {
  const calls = callsIn(command, /&&|\|\||[;\n]/);
  return calls.length === 1 && tools.some((tool) => namesTool(calls[0] ?? "", tool));
}

function brokenChain(command: string, head: Report): Doubt | undefined {
  const chains = splitCalls(command, /[;\n]/).map((statement) => callsIn(statement, /&&/));
  if (chains.every((calls) => calls.length < 2 || reachedLast(calls, head))) return undefined;
  return {
    cause: "a command before && failed, so those after it did not run",
    remedy: "Give each command as a check of its own.",
  };
}

/** The log holds output that only the last of the calls can have printed. */
function reachedLast(calls: string[], { tests, tools }: Report): boolean {
  const onlyLast = (fits: (call: string) => boolean) => calls.findIndex(fits) === calls.length - 1;
  if (tests && onlyLast((call) => RUNS_TESTS.test(call))) return true;
  return tools.some((tool) => onlyLast((call) => namesTool(call, tool)));
}

function failFast(command: string): Doubt | undefined {
  if (DOCTEST_OF_MANY.test(command)) {
    return { cause: "doctest stops after the first file that fails", remedy: "Use pytest's --doctest-glob." };
  }
  const option = command.match(FAIL_FAST)?.at(-1)?.trim();
  if (option === undefined || /^--no-|[= ](?:0|false)$/.test(option)) return undefined;
  return { cause: `${option} stops it at a failure`, remedy: `Remove ${option}.` };
}

/** A script, or a runner that is configured so, may stop at a failure and not say it. */
function endedAtFailure(command: string, base: Report, head: Report): Doubt | undefined {
  const goesOn = / --no-(?:bail|fail-fast)\b/.test(command) || head.tools.length > 0;
  if (goesOn || !base.other.endsAtFailure || !head.other.endsAtFailure) return undefined;
  return {
    cause: "no test follows the one that fails, so that one may have ended the run",
    remedy: "Fix that test on the base, or leave it out of the check.",
  };
}

function stoppedMake(command: string, { other }: Report): Doubt | undefined {
  const { failedTargets, keptGoing } = other;
  if (failedTargets.length === 0 || keptGoing) return undefined;
  const words = /\bg?make\b([^;&|\n]*)/.exec([command, ...other.scripts].join("\n"))?.[1]?.split(" ") ?? [];
  if (words.some((word) => /^-[a-z]*k|^--keep-going$/.test(word))) return undefined;
  const goal = words.findLast((word, at) => /^[a-z][^=]*$/i.test(word) && !/^-[Cf]$/.test(words[at - 1] ?? ""));
  const reachedGoal = failedTargets.every((target) => (goal ? target === goal : /^(?:all|check|test)$/.test(target)));
  return reachedGoal
    ? undefined
    : { cause: "make stopped at the first target that failed", remedy: "Run make with -k." };
}

function stoppedMaven(command: string, { exit }: Report): Doubt | undefined {
  if (exit === 0 || !/\bmvnw?\b.* (?:verify|install)\b/.test(command)) return undefined;
  return { cause: "Maven runs no phase after one that fails", remedy: "Add -Dmaven.test.failure.ignore=true." };
}

function testsNeverRan(commands: string[], head: Report): Doubt | undefined {
  const { tests, failures } = head;
  const remedy = "Fix the build or the tests' set-up on the base.";
  const failedTests = failures.filter(({ kind, firm }) => kind === "test" || (tests && firm && kind === "output"));
  if (failedTests.length > 0) {
    const noneLoaded = !tests?.passed && failedTests.every(({ unloaded }) => unloaded);
    return noneLoaded ? { cause: "no test got past loading or set-up", remedy } : undefined;
  }
  if (tests || !testsWaitForBuild(commands, head)) return undefined;
  return { cause: "the code does not build, so no test ran", remedy };
}

/** The step is meant to run tests, and a compiler speaks in its log. */
function testsWaitForBuild(commands: string[], { failures, tools, other }: Report): boolean {
  if (other.keptGoing && tools.includes("gcc") && /\bmake\b.* check\b/.test(commands.join("\n"))) return true;
  // `npm test` may well be a type check; the script that it echoes decides.
  const echoed = other.scripts.at(-1);
  if (echoed !== undefined && !RUNS_TESTS.test(echoed)) return false;
  const compiled = tools.some((tool) => COMPILERS.includes(tool)) || failures.some(({ key }) => /compil/i.test(key));
  return compiled && commands.some((text) => callsIn(text, /&&|[;\n]/).some((call) => RUNS_TESTS.test(call)));
}

function callsIn(command: string, separator: RegExp): string[] {
  return splitCalls(command, separator).filter((call) => !PRELUDE.test(call));
}

/** A rough split is enough: only saved logs and echoed scripts reach the judge with their chains whole. */
function splitCalls(command: string, separator: RegExp): string[] {
  const withoutArithmetic = command.replace(/\$\(\([^)]*\)\)/g, "");
  return withoutArithmetic.split(separator).map((call) => call.replace(/^[\s({]+/, "").trim());
}

function namesTool(call: string, tool: string): boolean {
  const name = tool === "bun" || tool === "node" ? `${tool} .*test` : (ALIASES[tool] ?? tool);
  return new RegExp(`(?<![\\w.-])(?:${name})(?![\\w./-])`).test(call) && !/\bbun run\b/.test(call);
}
