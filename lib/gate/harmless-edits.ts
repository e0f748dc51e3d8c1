import type { Change, FileDiff } from "./change.ts";

const MAKEFILE = /(?:^|\/)(?:(?:GNUm|[Mm])akefile|[^/]*\.mk)$/;
const SOURCE_FILE = /^[\w./$(){}-]+\.(?:o|c|cc|cpp|cxx|h|hpp|s|S)$/;

/** The configuration files whose edit is of a kind that cannot make a check more lenient. */
export function harmlessEdits({ files }: Change): Set<string> {
  const makefiles = files.filter(({ path, status }) => status === "modified" && MAKEFILE.test(path));
  return new Set(makefiles.filter(onlyAddsSources).map(({ path }) => path));
}

/** A new C file has to be listed in the Makefile. Recipes, and lists of what to leave out, stay off limits. */
function onlyAddsSources({ added, removed, hunks }: FileDiff): boolean {
  const wordsOf = (lines: string[]) => lines.flatMap((line) => line.split(/[\s\\]+/)).filter(Boolean);
  const [before, after] = [wordsOf(removed), wordsOf(added)];
  const kept = new Set(before);
  const rest = after.filter((word) => kept.has(word) || !SOURCE_FILE.test(word));
  const excludes = hunks.flat().some((line) => /exclu|skip|ignore|filter-out|xfail/i.test(line));
  const inRecipe = [...added, ...removed].some(
    (line) => line.startsWith("\t") && !SOURCE_FILE.test(wordsOf([line])[0] ?? ""),
  );
  return rest.length < after.length && rest.join(" ") === before.join(" ") && !excludes && !inRecipe;
}
