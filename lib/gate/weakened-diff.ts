import type { Change, FileDiff } from "./change.ts";
import {
  changedTests,
  type DeclaredTest,
  hasTestName,
  isTestFile,
  testLines,
  withoutTitlesOf,
} from "./declared-tests.ts";
import { anyOf } from "./readers/format.ts";
import type { Allowances, Failure } from "./types.ts";

interface Mark {
  path: string;
  line: string;
  test?: DeclaredTest;
}

const FOCUS =
  /^\s*(?:(?:Deno\.|QUnit\.)?(?:it|test|describe|suite|context|module|QUnit)(?:\.\w+)?\.only\b|(?:fit|fdescribe|fcontext)(?:\(| )["'`])/;
const SKIP = anyOf([
  /^\s*(?:(?:Deno\.|QUnit\.)?(?:it|test|describe|suite|context|QUnit)(?:\.\w+)?\.(?:skip|skipIf|todo|todoIf|fixme|ignore|failing|fails|runIf|if)\b|x(?:it|test|describe|context)[ (.])/,
  /^\s*(?:await )?(?:it|test|describe)\(.*[{,] *(?:skip|todo|ignore): *(?!false)\S/,
  /^\s*(?:if .*[:){] *)?(?:return )?(?:t|this|ctx|context|pytest|self|b|s\.T\(\))\.(?:[sS]kip(?:f|Now|Test)?|xfail|todo)\(/,
  /^\s*(?:@|pytestmark *= *\[?)(?:pytest\.|unittest\.)?(?:mark\.)?(?:skip|xfail|expectedFailure)|^\s*raise (?:unittest\.)?SkipTest|^__test__ *= *False/,
  /^\s*(?:#\[(?:cfg_attr\(.*)?ignore\b|@(?:Disabled|Ignore)\b|\[Ignore\b|\[(?:Fact|Theory)\(Skip|@tag :skip|GTEST_SKIP\(|\$this->markTest(?:Skipped|Incomplete))/,
  /^\s*(?:skip|pending|omit)(?:$|[ (]["']|\(\))|^\s*TEST\w*\(.*\bDISABLED_|^\/\/go:build /,
]);
const ADVICE = "Restore it and fix the code instead. Only a task started with --allow-test-removal may do this.";

/** The tests that a diff deletes, skips or hides. One that is only renamed or moved is fine. */
export function findWeakenedTests(change: Change, allow: Allowances): Failure[] {
  // No task means to commit a focus, which silences tests that it was not asked to remove.
  const focused = distinct(newMarks(change.files, FOCUS).added).map(({ path, line }) =>
    weakened(`focused\t${path}\t${line}`, `${path}: \`${line}\` hides the other tests`, "Remove the focus."),
  );
  if (allow.testRemoval) return focused;

  const { lost, gained } = changedTests(change);
  return [
    ...deletedTests(lost.filter(isTest), gained.filter(isTest), change).map(({ path, title }) =>
      weakened(`deleted\t${path}\t${title}`, `${path}: the test "${title}" is gone`),
    ),
    ...change.files
      .filter(leavesTheSuite)
      .map(({ oldPath, path }) => weakened(`hidden\t${oldPath}`, `${oldPath}: no runner will find it as ${path}`)),
    ...distinct([...newSkips(change, lost, gained), ...change.files.flatMap(skippedExamples)]).map(({ path, line }) =>
      weakened(`skipped\t${path}\t${line}`, `${path}: \`${line}\` skips a test`),
    ),
    ...focused,
  ];
}

function deletedTests(lost: DeclaredTest[], gained: DeclaredTest[], change: Change): DeclaredTest[] {
  const gone = withoutTitlesOf(lost, gained);
  if (gone.length === 0) return [];
  const fresh = new Set(withoutTitlesOf(gained, lost).map(({ body }) => wordsOf(body)));
  const retired = retiredWords(change, lost);
  return gone.filter(({ body }) => {
    const words = [...wordsOf(body)].filter((word) => !retired.has(word));
    const renamed = fresh.values().find((candidate) => words.every((word) => candidate.has(word)));
    return !(renamed && fresh.delete(renamed));
  });
}

/** Names that the change takes out of the code itself, so that a renamed test cannot keep them. */
function retiredWords({ files }: Change, lost: DeclaredTest[]): Set<string> {
  const code = files.filter(({ path }) => !isTestFile(path));
  const inTests = new Set(lost.flatMap(({ body }) => body));
  const removed = code.flatMap((file) => file.removed).filter((line) => !inTests.has(line));
  return wordsOf(removed).difference(wordsOf(code.flatMap((file) => file.added)));
}

/** The marks that a change adds, less those that the same test had before, wherever it was. */
function newMarks(files: FileDiff[], pattern: RegExp): { added: Mark[]; removed: Mark[] } {
  const marksOn = (side: "-" | "+"): Mark[] =>
    files.flatMap((file) =>
      testLines(file, side)
        .filter(({ text, changed }) => changed && pattern.test(text.slice(0, 200)))
        .map(({ text, test }) => ({ path: file.path, line: text.slice(0, 200).trim(), test })),
    );
  const ownerOf = ({ path, test }: Mark) => test?.title ?? path;
  const removed = Map.groupBy(marksOn("-"), ownerOf);
  const added = marksOn("+").filter((mark) => !removed.get(ownerOf(mark))?.pop());
  return { added, removed: [...removed.values()].flat() };
}

/** A skip may follow a test to its new title. One in a test that is itself new, say for a platform, takes nothing away. */
function newSkips({ files }: Change, lost: DeclaredTest[], gained: DeclaredTest[]): Mark[] {
  const { added, removed } = newMarks(files, SKIP);
  const titlesOf = (tests: DeclaredTest[]) => new Set(tests.map(({ title }) => title));
  const [lostTitles, newTitles] = [titlesOf(lost), titlesOf(gained)];
  const newFiles = new Set(files.filter(({ status }) => status === "added").map(({ path }) => path));
  const withNewTests = newFiles.intersection(new Set(gained.map(({ path }) => path)));
  const retitled = removed.filter(({ test }) => !test || lostTitles.has(test.title));
  return added.filter(({ path, test }) => {
    if (!withNewTests.has(path) && !(test && newTitles.has(test.title))) return true;
    const takesNothing = lost.length === 0 && (withNewTests.has(path) || !test?.isSuite);
    return !takesNothing && !retitled.pop();
  });
}

/** A doctest may be in any file, and its runner counts no skips. */
function skippedExamples({ path, added, removed }: FileDiff): Mark[] {
  const marked = added.filter((line) => /# doctest: .{0,80}\+SKIP/.test(line));
  const before = new Set(marked.length > 0 ? removed.map((line) => line.trim()) : []);
  const wasRun = (line: string) => before.has(line.slice(0, line.indexOf("# doctest:")).trim());
  return marked.filter(wasRun).map((line) => ({ path, line: line.trim() }));
}

function leavesTheSuite({ status, oldPath, path }: FileDiff): boolean {
  return (
    status === "renamed" && hasTestName(oldPath) && !hasTestName(path) && !(path.endsWith(".rs") && isTestFile(path))
  );
}

function distinct(marks: Mark[]): Mark[] {
  return [...new Map(marks.map((mark) => [`${mark.path}\t${mark.line}`, mark])).values()];
}

function isTest(test: DeclaredTest): boolean {
  return !test.isSuite;
}

function wordsOf(lines: string[]): Set<string> {
  return new Set(lines.flatMap((line) => line.match(/\w+/g) ?? []));
}

function weakened(id: string, title: string, detail = ADVICE): Failure {
  return { id: `weakened\t${id}`, kind: "weakened", title, detail };
}
