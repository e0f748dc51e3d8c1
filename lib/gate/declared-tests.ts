import type { Change, FileDiff } from "./change.ts";

/** A test or suite as a diff shows it. */
export interface DeclaredTest {
  path: string;
  title: string;
  isSuite: boolean;
  /** As much of its body as the hunk holds. */
  body: string[];
}

/** A line on one side of a diff, with the test that it declares, decorates or lies in. */
export interface TestLine {
  text: string;
  changed: boolean;
  test?: DeclaredTest;
}

const CODE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|scala|cs|php|swift|exs?|dart|lua|c|cc|cpp|cxx|bats|sh|t|zig|feature)$/;
const TEST_NAME =
  /(?:^|[/._-])(?:tests?|specs?|cy)[._-][^/]*$|(?:Tests?|Spec|IT)\.\w+$|(?:^|\/)Test[A-Z][^/]*$|\.(?:bats|t|feature)$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|e2e)\//i;
const SAMPLES = /(?:^|\/)(?:__)?(?:fixtures|testdata|node_modules|vendor)(?:__)?\//;

const TITLED =
  /^\s*(?:await |Deno\.|QUnit\.|RSpec\.|t\.|@)?(?:[xf]?(?:it|test|specify|scenario|Run|TEST_CASE)|([xf]?(?:describe|context|suite)))(?:\.\w+(?:\(.{0,200}?\)(?=\())?){0,3}(?:\(| )\s*(["'`])(.+?)(?<!\\)\2/;
const NAMED =
  /^\s*(?:(?:async )?def (test\w*)|func (?:\(\w+ \*?\w+\) )?((?:Test(?!Main\b)|Fuzz|test[A-Z])\w*)\(|(?:public )?function (test\w*)|TEST(?:_[FP])?\((\w+, ?\w+)\)|class (Test\w*|\w+(?=\(.*TestCase\)))|Scenario(?: Outline)?: +(.*\S))/;
/** Other languages mark a test with an attribute above its function. */
const ATTRIBUTE =
  /^\s*(?:#\[(?:\w+::)?(?:test|rstest)\b|@(?:Parameterized|Repeated)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)/;
const DECORATOR = /^\s*(?:@|#\[|\[[A-Z])/;
const FUNCTION = /\b(?:fn|void|fun|Task|function) +(\w+|`[^`]+`)/;

export function isTestFile(path: string): boolean {
  return CODE.test(path) && (TEST_NAME.test(path) || TEST_FOLDER.test(path)) && !SAMPLES.test(path);
}

/** Whether a runner would find the file by its name alone. */
export function hasTestName(path: string): boolean {
  return isTestFile(path) && (TEST_NAME.test(path) || path.includes("__tests__/"));
}

/** Rust keeps tests beside the code. */
function mayHoldTests(path: string): boolean {
  return isTestFile(path) || (path.endsWith(".rs") && !SAMPLES.test(path));
}

/** The tests that each file loses and gains. A test whose title stays in its file is in neither list. */
export function changedTests(change: Change): { lost: DeclaredTest[]; gained: DeclaredTest[] } {
  const sides = change.files.map((file) => [testsIn(file, "-"), testsIn(file, "+")] as const);
  return {
    lost: sides.flatMap(([before, after]) => withoutTitlesOf(before, after)),
    gained: sides.flatMap(([before, after]) => withoutTitlesOf(after, before)),
  };
}

/** `tests`, less one for each test of the same title in `others`. */
export function withoutTitlesOf(tests: DeclaredTest[], others: DeclaredTest[]): DeclaredTest[] {
  const unused = Map.groupBy(others, ({ title }) => title);
  return tests.filter(({ title }) => !unused.get(title)?.pop());
}

export function testLines(file: FileDiff, side: "-" | "+"): TestLine[] {
  const path = side === "-" ? file.oldPath : file.path;
  if (!mayHoldTests(path)) return [];
  return file.hunks.flatMap((hunk) => {
    const lines = hunk
      .filter((line) => line[0] === side || line[0] === " ")
      .map((line) => ({ text: line.slice(1, 500), changed: line[0] === side }));
    return assignToTests(path, lines);
  });
}

function testsIn(file: FileDiff, side: "-" | "+"): DeclaredTest[] {
  return [...new Set(testLines(file, side).flatMap(({ test }) => test ?? []))];
}

function assignToTests(path: string, lines: TestLine[]): TestLine[] {
  const decorators: TestLine[] = [];
  let open: { test: DeclaredTest; indent: number } | undefined;
  let marked = false;
  let inComment = false;
  for (const [index, entry] of lines.entries()) {
    const line = entry.text;
    inComment ||= /^\s*\/\*/.test(line);
    if (inComment) {
      inComment = !line.includes("*/");
      continue;
    }
    marked ||= ATTRIBUTE.test(line);
    // A formatter moves a long title to the next line.
    const [, suite, , quoted] = TITLED.exec(line.endsWith("(") ? line + (lines[index + 1]?.text ?? "") : line) ?? [];
    const named = NAMED.exec(line);
    const title =
      quoted?.replace(/\\(["'])/g, "$1") ??
      named?.slice(1).find(Boolean) ??
      (marked ? FUNCTION.exec(line)?.[1] : undefined);
    const indent = line.search(/\S/);
    if (title !== undefined) {
      open = { test: { path, title, isSuite: Boolean(suite ?? named?.[5]), body: [line.replace(title, "")] }, indent };
      for (const decorator of decorators.splice(0)) decorator.test = open.test;
      marked = false;
    } else if (open && (indent < 0 || indent > open.indent)) open.test.body.push(line);
    else open = undefined;
    if (title === undefined && DECORATOR.test(line)) decorators.push(entry);
    else entry.test = open?.test;
  }
  return lines;
}
