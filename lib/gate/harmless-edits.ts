import type { Change, FileDiff } from "./change.ts";

const SOURCE_FILE = /^[\w./$(){}-]+\.(?:o|c|cc|cpp|cxx|h|hpp|s|S)$/;

/** The configuration files whose edit is of a kind that cannot make a check more lenient. */
export function harmlessEdits({ files }: Change): Set<string> {
  return new Set(files.filter(keepsEverySetting).map(({ path }) => path));
}

function keepsEverySetting(file: FileDiff): boolean {
  if (file.status !== "modified") return false;
  if (/(?:^|\/)(?:(?:GNUm|[Mm])akefile|[^/]*\.mk)$/.test(file.path)) return onlyAddsSources(file);
  // Ruff reads its lint settings both in this table and at the top of its own file.
  const edited = [...file.added, ...file.removed];
  return /(?:^|\/)\.?ruff\.toml$/.test(file.path) && edited.length === 1 && file.hunks[0]?.[0] === "-[lint]";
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
