import { basename, join } from "node:path";
import { pathMatcher } from "../config/ownership.ts";
import { gitList } from "../git/git.ts";
import { readIfPresent } from "../store/files.ts";
import { LOCKFILES, type RecipeSettings, setupCommand } from "./recipe.ts";

const PLAIN_INSTALL =
  /^(\w+=\w+ )*((npm|pnpm|yarn|bun|poetry) (install|ci|i)|(uv|pipenv) sync)( --(?!no-editable|install-links)[\w=-]+)*$/;
const INSTALL_INPUTS = [
  ...LOCKFILES,
  "**/{package.json,pyproject.toml,setup.py,setup.cfg,Pipfile,.npmrc,*.prisma,prisma.config.*,patches}",
  "{.yarn,pnpm-workspace.yaml,.pnpmfile.cjs,bunfig.toml,.python-version}",
];
const DEPENDENCY_FOLDER = /(^|\/)(node_modules|\.venv|\.yarn)\/|\.egg-info\/$|^\.pnp\./;

const LOCAL_PACKAGE = /\bfile:|\bdirectory = /;
const PYTHON_BUILD = /scikit.build|maturin|mesonpy|hatch\.build\b.*(hooks|force-include)/;
const INSTALL_HOOK =
  /"(?:(?:pre|post)?(?:install|prepare|dependencies)|prepublish|pnpm:devPreinstall)"\s*:\s*"((?:[^"\\]|\\.)*)"/g;
/** These set git hooks, or read only what `INSTALL_INPUTS` names. */
const HARMLESS_HOOK =
  /^((npx( -y)?|bunx|pnpm exec|yarn) )?(husky( install)?|simple-git-hooks|lefthook install|only-allow \w+|patch-package|prisma generate|is-ci|true|exit 0)$/;

/** The index entries of the only files that the set-up reads. Undefined if it may read any. */
export async function setupInputs(worktree: string, settings: RecipeSettings): Promise<string[] | undefined> {
  const isDeclared = settings.setupInputs.length > 0;
  const commands = setupCommand(worktree, settings).split(" && ");
  if (!isDeclared && !commands.every((command) => PLAIN_INSTALL.test(command))) return undefined;

  const isInput = pathMatcher(isDeclared ? settings.setupInputs : INSTALL_INPUTS);
  const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
  const inputs = (await gitList(worktree, ["ls-files", "--stage", "-z"])).filter((entry) => isInput(pathOf(entry)));
  return isDeclared || !inputs.some((entry) => reachesSource(worktree, pathOf(entry))) ? inputs : undefined;
}

/** Anything that an install leaves outside the dependency folders was built from the source. */
export function followFromInputs(products: string[], { setupInputs }: RecipeSettings): boolean {
  return setupInputs.length > 0 || products.every((path) => DEPENDENCY_FOLDER.test(path));
}

/** Whether this lockfile or manifest has the install copy the project's own files, or run its code. */
function reachesSource(worktree: string, path: string): boolean {
  const text = (): string => readIfPresent(join(worktree, path)) ?? "";
  if (LOCKFILES.includes(path)) return LOCAL_PACKAGE.test(text());
  if (basename(path) === "pyproject.toml") return PYTHON_BUILD.test(text());
  if (basename(path) !== "package.json") return false;
  return [...text().matchAll(INSTALL_HOOK)]
    .flatMap(([, script = ""]) => script.split(/&&|\|\||;/))
    .some((command) => !HARMLESS_HOOK.test(command.trim()));
}
