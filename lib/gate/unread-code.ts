import { posix } from "node:path";
import type { Change } from "./change.ts";
import { fileOf } from "./readers/findings.ts";
import type { Doubt, Finding, Report } from "./report.ts";

const HIDES_ITS_FILE =
  /pars(?:e|ing) error|syntax ?error|invalid-syntax|\tparse |\[syntax\]|No such file or directory|file not found/i;
const SYNTAX_ERROR =
  /syntax ?error|pars(?:e|ing) error|unexpected (?:token|end)|\S expected\.?$|illegal start|end of file while/i;
const SETTINGS_FILE =
  /^(?:[^\t]*\/)?(?:\.\w+rc[.\w]*|biome\.jsonc?|\w+\.toml|go\.mod|Makefile|pom\.xml|build\.gradle[.\w]*|\w+\.(?:ini|cfg))\t/;

/** An old error can keep a tool from looking at the very code that was changed. */
export function doubtAboutUnreadCode(command: string, head: Report, change: Change): Doubt | undefined {
  const cause = hiddenChangedFile(head, change) ?? onlyFatalErrors(head) ?? brokenCrate(command, head, change);
  return cause === undefined ? undefined : { cause, remedy: "Fix that error on the base, or as part of the task." };
}

function hiddenChangedFile({ failures }: Report, { files }: Change): string | undefined {
  const changed = new Set(files.map(({ path }) => posix.basename(path)));
  const hidesItsFile = ({ key, kind, unloaded }: Finding) => unloaded || (kind !== "test" && HIDES_ITS_FILE.test(key));
  const error = failures.find((failure) => hidesItsFile(failure) && changed.has(posix.basename(fileOf(failure))));
  return error && `an old error keeps it from reading a changed file (${error.title})`;
}

function onlyFatalErrors({ failures }: Report): string | undefined {
  const firm = failures.filter(({ firm }) => firm);
  if (firm.length === 0) return undefined;
  if (firm.every(({ key, kind }) => kind === "output" && SYNTAX_ERROR.test(key))) {
    return "all that it reports is a syntax error, which stops most tools";
  }
  const inSettings = firm.every(({ key }) => SETTINGS_FILE.test(key));
  return inSettings ? "all that it reports is an error in its configuration" : undefined;
}

function brokenCrate(command: string, { failures, tools }: Report, { files }: Change): string | undefined {
  const errors = tools.includes("cargo") ? failures.filter(({ key }) => key.includes("\terror[E")) : [];
  if (errors.length === 0) return undefined;
  const broken = new Set(errors.map((error) => crateOf(fileOf(error))));
  const crates = files.filter(({ path }) => /(?:^|\/)src\/.*\.rs$/.test(path)).map(({ path }) => crateOf(path));
  const changedAnother = !broken.has("") && crates.some((crate) => !broken.has(crate));
  if (!changedAnother && !/\bclippy\b/.test(command)) return undefined;
  return "a crate does not compile, so its lints and the crates that use it were not checked";
}

/** A library goes by its folder, which is "" at the root; a binary by its file. */
function crateOf(path: string): string {
  return posix.basename(path.replace(/(?:^|\/)src\/(?!main\.rs|bin\/).*/, ""));
}
