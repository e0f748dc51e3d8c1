import type { ShellWord, SourceEdit } from "../../process/shell-syntax.ts";
import { toolName } from "./tool.ts";

interface Switches {
  /** Matches the tool's name and arguments, joined by spaces. */
  call: RegExp;
  /** Options to take out. */
  drop?: RegExp;
  /** Those of them whose value may follow as a word of its own. */
  valued?: RegExp;
  add?: string;
  /** Add straight after the matched words, for a tool that wants options before operands. */
  early?: boolean;
}

const SWITCHES: Switches[] = [
  // The last --maxfail wins, so this also undoes a -x from addopts.
  {
    call: /^pytest( |$)/,
    drop: /^--(sw|stepwise)(-skip|-reset)?$/,
    add: "--maxfail=0 --continue-on-collection-errors",
  },
  { call: /^unittest( |$)/, drop: /^(-f|--failfast)$/ },
  // Without -v it prints no totals, and nothing at all for a file that passes.
  { call: /^doctest(?= |$)/, drop: /^(-f|--fail-fast)$/, add: "-v", early: true },
  {
    call: /^cargo( \+\S+)? (test|t|nextest run)(?= |$)/,
    drop: /^--(no-)?fail-fast$/,
    add: "--no-fail-fast",
    early: true,
  },
  { call: /^cargo( \+\S+)? (build|check|clippy)(?= |$)/, drop: /^--keep-going$/, add: "--keep-going", early: true },
  { call: /^go test( |$)/, drop: /^--?(test\.)?failfast(=|$)/ },
  // A later -gcflags wins, so the user's own still holds. -C has to come first.
  { call: /^go (build|test)(?! -C)(?= |$)/, add: "-gcflags=-e", early: true },
  { call: /^golangci-lint run(?= |$)/, add: "--max-issues-per-linter=0 --max-same-issues=0" },
  { call: /^make( |$)/, drop: /^(-S|--stop|--no-keep-going)$/, add: "-k" },
  { call: /^ninja(?!.* -t)( |$)/, add: "-k 0" },
  { call: /^ctest( |$)/, drop: /^--stop-on-failure$/ },
  // Only a test's own output shows that it got to its end, and which of its cases failed.
  {
    call: /^ctest(?!.* (-[NS]|--show-only|--script|--build-and-test))(?= |$)/,
    drop: /^(-Q|--quiet)$/,
    add: "-V",
    early: true,
  },
  { call: /^jest( |$)/, drop: /^(-b|--bail)(=|$)/, valued: /^(-b|--bail)$/, add: "--bail=0" },
  { call: /^vitest( |$)/, drop: /^--bail(=|$)/, valued: /^--bail$/, add: "--bail=0" },
  { call: /^bun test( |$)/, drop: /^--bail(=|$)/, valued: /^--bail$/ },
  { call: /^mocha( |$)/, drop: /^(-b|--bail)$/, add: "--no-bail" },
  { call: /^(ava|jasmine|rspec|deno test)( |$)/, drop: /^--fail-fast(=|$)/ },
  { call: /^ava( |$)/, add: "--no-fail-fast" },
  { call: /^uvu( |$)/, drop: /^(-b|--bail)$/ },
  { call: /^playwright test( |$)/, drop: /^-x$/, add: "--max-failures=0" },
  {
    call: /^biome (check|lint|format|ci)( |$)/,
    drop: /^--max-diagnostics(=|$)/,
    valued: /^--max-diagnostics$/,
    add: "--max-diagnostics=none",
  },
  { call: /^mvn( |$)/, drop: /^(-ff|--fail-fast)$/, add: "-fae -Dsurefire.skipAfterFailureCount=0" },
  { call: /^gradle( |$)/, drop: /^--(fail-fast|continue)$/, add: "--continue" },
  { call: /^javac( |$)/, add: "-Xmaxerrs 100000 -Xmaxwarns 100000" },
  { call: /^(gcc|g\+\+|cc|c\+\+|clang|clang\+\+) /, drop: /^(-Wfatal-errors|-fmax-errors=\d+)$/ },
  { call: /^clang(\+\+)? /, add: "-ferror-limit=0" },
  { call: /^pnpm(?= (-r|--recursive) (run|test) ?)/, add: "--no-bail", early: true },
  { call: /^(npm-run-all|run-s|run-p)(?= )/, add: "--continue-on-error", early: true },
  { call: /^turbo run(?!.* --continue) /, add: "--continue" },
];

/** Edits that make the tool go on past its first failure, and print all that a verdict needs. */
export function keepGoingEdits(words: ShellWord[]): SourceEdit[] {
  const passedOn = words.findIndex((word) => word.value === "--");
  const own = passedOn < 0 ? words : words.slice(0, passedOn);
  const call = [toolName(own), ...own.slice(1).map((word) => word.value)].join(" ");
  return SWITCHES.flatMap((switches) => {
    const matched = switches.call.exec(call)?.[0];
    if (matched === undefined) return [];
    const edits = own
      .filter((_, index) => isDropped(own, index, switches))
      .map(({ pos, end }) => ({ pos, end, text: "" }));
    const anchor = own.at(switches.early ? matched.split(" ").length - 1 : -1);
    return switches.add && anchor ? [...edits, { pos: anchor.end, end: anchor.end, text: ` ${switches.add}` }] : edits;
  });
}

/** Variables that do the same where no switch can, as for tools that a script or a Makefile starts. */
export function keepGoingVariables(words: ShellWord[]): string | undefined {
  // A process that is cut short loses what it has buffered, and with it the sign that it had begun.
  if (toolName(words) === "doctest") return "export PYTHONUNBUFFERED=1";
  if (!/^(make|just|(ba)?sh)$|\.(ba)?sh$/.test(toolName(words))) return undefined;
  // biome-ignore lint/suspicious/noTemplateCurlyInString: shell syntax
  return 'export PYTEST_ADDOPTS="${PYTEST_ADDOPTS-} --maxfail=0 --continue-on-collection-errors"';
}

function isDropped(words: ShellWord[], index: number, { drop, valued }: Switches): boolean {
  const value = words[index]?.value ?? "";
  return Boolean(drop?.test(value) || (valued?.test(words[index - 1]?.value ?? "") && /^(\d+|none|true)$/.test(value)));
}
