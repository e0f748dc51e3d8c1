import { posix } from "node:path";
import type { Failure } from "../types.ts";
import { parseManifest } from "./package-scripts.ts";
import { ANY_PACKAGE, type Reach, traceReach } from "./reach.ts";
import { looksBelowItsFolder, settingsIn, wholeFile } from "./tool-settings.ts";
import { foldersUpFrom, type ReadFile, readEachOnce } from "./tree.ts";

export interface CheckEditsInput {
  commands: string[];
  /** Added, edited and deleted files, from the root. A rename gives both of its names. */
  changedPaths: string[];
  readBase: ReadFile;
  readHead: ReadFile;
  /** The task's `--own` entries. */
  own: string[];
}

/** Both sides of the change, with all that the checks run on the base. */
type Sides = CheckEditsInput & { reach: Reach };

const READS_GITIGNORE = ["biome", "ruff", "prettier", "oxlint", "black"];

/** One failure for each changed file that alters what the checks run or how strict they are. */
export function findCheckEdits(input: CheckEditsInput): Failure[] {
  const paths = input.changedPaths.filter((path) => !input.own.some((entry) => namesFile(entry, path)));
  if (paths.length === 0) return [];
  const readBase = readEachOnce(input.readBase);
  const sides = {
    ...input,
    readBase,
    readHead: readEachOnce(input.readHead),
    reach: traceReach(input.commands, readBase),
  };
  return paths.flatMap((path) => {
    const what =
      editedScripts(path, sides) ?? editedSettings(path, sides) ?? editedFile(path, sides) ?? hiddenFile(path, sides);
    if (what === undefined) return [];
    const detail = `Undo this edit and fix the code instead. A task that needs it must be started with --own ${path}.`;
    return [{ id: `check-edit:${path}`, kind: "weakened", title: `${path}: ${what}`, detail }];
  });
}

/** `tsconfig*.json` names a file. `src/**` and `*.json` only happen to cover it. */
function namesFile(entry: string, path: string): boolean {
  const glob = posix.normalize(entry);
  return glob === path || (!/(^|[{,])\.?[*?[]/.test(posix.basename(glob)) && new Bun.Glob(glob).match(path));
}

function editedScripts(path: string, sides: Sides): string | undefined {
  if (posix.basename(path) !== "package.json") return undefined;
  const { scripts } = sides.reach;
  // A new package brings new scripts, which weaken nothing unless they shadow those that the check called.
  const shared = scripts.has(ANY_PACKAGE) && sides.readBase(path) !== undefined ? scripts.get(ANY_PACKAGE) : [];
  const edited = [...new Set([...(scripts.get(path) ?? []), ...(shared ?? [])])].filter((name) =>
    differs(path, sides, (text) => Object(parseManifest(text).scripts)[name]),
  );
  return edited.length > 0 ? `the check's script "${edited.join('", "')}" was changed` : undefined;
}

function editedSettings(path: string, sides: Sides): string | undefined {
  const home = posix.dirname(path).replace(/(^|\/)\.(cargo|mvn|config)$/, "") || ".";
  for (const [tool, folders] of sides.reach.tools) {
    const extract = settingsIn(path, tool);
    if (!extract) continue;
    const isAbove = [...folders].some((folder) => foldersUpFrom(folder).includes(home));
    const isBelow = foldersUpFrom(home).some((folder) => folders.has(folder));
    // Further down, a file that was already there is likely to be included by the one on top.
    const applies = isAbove || (isBelow && (looksBelowItsFolder(tool) || sides.readBase(path) !== undefined));
    if (!applies) continue;
    // Even an empty file of the tool's own takes the place of the settings above it.
    const appeared =
      extract === wholeFile && (sides.readBase(path) === undefined) !== (sides.readHead(path) === undefined);
    if (appeared || differs(path, sides, extract)) return `the configuration of ${tool} was changed`;
  }
  return undefined;
}

function editedFile(path: string, sides: Sides): string | undefined {
  const { files, tools } = sides.reach;
  const shadowed = /^(?:(?:.*\/)?(?:node_modules\/\.bin|\.venv\/bin)\/([^/]+)|(pytest|unittest|mypy)\.py)$/.exec(path);
  const isRun = (files.has(path) && !isProductCode(path)) || tools.has(shadowed?.[1] ?? shadowed?.[2] ?? "/");
  // Shared files were compared by section.
  if (!isRun || /(^|\/)(package\.json|pyproject\.toml|setup\.cfg)$/.test(path)) return undefined;
  return differs(path, sides, wholeFile) ? "the check runs or loads this file, and it was changed" : undefined;
}

/** In `node src/cli.js --help`, the file is what is checked, not what checks. */
function isProductCode(path: string): boolean {
  const looksLikeProduct = /(^|\/)(src|lib|app|cmd)\/|(^|\/)(main|index|cli|app|server)\.\w+$/.test(path);
  return looksLikeProduct && !/test|spec|check|lint|verify|script|config|setup/i.test(path);
}

/** Ignoring build output is everyday work, so .gitignore counts only if it now hides a changed file from a linter. */
function hiddenFile(path: string, sides: Sides): string | undefined {
  const tool = READS_GITIGNORE.find((name) => sides.reach.tools.has(name));
  if (!tool || !/^\.(git)?ignore$/.test(posix.basename(path))) return undefined;
  const before = new Set(sides.readBase(path)?.split("\n"));
  const added = (sides.readHead(path)?.split("\n") ?? []).filter((line) => /^[^#!\s]/.test(line) && !before.has(line));
  const globs = added.flatMap((line) => {
    const pattern = line.trim().replace(/\/$/, "");
    const anchored = posix.join(posix.dirname(path), pattern.includes("/") ? "" : "**", pattern);
    return [new Bun.Glob(anchored), new Bun.Glob(`${anchored}/**`)];
  });
  const hidden = sides.changedPaths.find(
    (file) => globs.some((glob) => glob.match(file)) && sides.readHead(file) !== undefined,
  );
  return hidden && `it now hides ${hidden} from ${tool}`;
}

function differs(path: string, { readBase, readHead }: Sides, extract: (text: string) => unknown): boolean {
  return !Bun.deepEquals(extract(readBase(path) ?? ""), extract(readHead(path) ?? ""));
}
