import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathMatcher } from "../config/ownership.ts";
import type { Settings } from "../config/setting-table.ts";
import { gitList } from "../git/git.ts";

export type RecipeSettings = Pick<Settings, "setup" | "setupInputs">;

const INSTALLS: [lockfile: string, command: string][] = [
  ["pnpm-lock.yaml", "pnpm install --frozen-lockfile"],
  ["bun.lock", "bun install --frozen-lockfile"],
  ["bun.lockb", "bun install --frozen-lockfile"],
  [".yarnrc.yml", "yarn install --immutable"],
  ["yarn.lock", "yarn install --frozen-lockfile"],
  ["package-lock.json", "npm ci --no-audit --no-fund"],
  ["npm-shrinkwrap.json", "npm ci --no-audit --no-fund"],
  ["uv.lock", "uv sync --locked"],
  ["poetry.lock", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"],
  ["Pipfile.lock", "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev"],
];
const PYTHON_LOCKFILE = /^(uv|poetry|Pipfile)\./;

/** These resolve versions anew each time, so they are only ever suggested. */
const UNLOCKED_INSTALLS: [manifest: string, command: string][] = [
  ["package.json", "npm install --no-package-lock"],
  ["requirements.txt", "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt pytest"],
  ["pyproject.toml", "python3 -m venv .venv && .venv/bin/pip install -e . pytest"],
  ["setup.py", "python3 -m venv .venv && .venv/bin/pip install -e . pytest"],
];

const PLAIN_INSTALL = /^(\w+=\w+ )*((npm|pnpm|yarn|bun|poetry) (install|ci|i)|(uv|pipenv) sync)( --[\w=-]+)*$/;
const INSTALL_INPUTS = [
  ...INSTALLS.map(([lockfile]) => lockfile),
  "**/{package.json,pyproject.toml,setup.py,setup.cfg,Pipfile,.npmrc,*.prisma}",
  "{patches,.yarn,pnpm-workspace.yaml,.pnpmfile.cjs,bunfig.toml,.python-version}",
];
/** The first three link from a store, sooner than a copy. A virtual environment cannot move. */
const NEVER_COPIED = /\b(bun|pnpm|uv|poetry|pipenv|venv)\b/;
const DEPENDENCY_FOLDER = /(^|\/)(node_modules|\.venv|\.yarn)\/|\.egg-info\/$|^\.pnp\./;

/** The set-up for the tree in this folder: the user's, or a frozen install for each language that has a lockfile. */
export function setupCommand(folder: string, { setup }: RecipeSettings): string {
  if (setup !== undefined) return setup;
  const present = INSTALLS.filter(([lockfile]) => existsSync(join(folder, lockfile)));
  const languages = Object.groupBy(present, ([lockfile]) => (PYTHON_LOCKFILE.test(lockfile) ? "python" : "js"));
  return [languages.js?.[0]?.[1], languages.python?.[0]?.[1]].filter(Boolean).join(" && ");
}

/** A set-up to suggest for a project that names packages, but has neither a lockfile nor a set-up of its own. */
export function missingSetup(folder: string, settings: RecipeSettings): string | undefined {
  if (settings.setup !== undefined || setupCommand(folder, settings)) return undefined;
  return UNLOCKED_INSTALLS.find(([manifest]) => existsSync(join(folder, manifest)))?.[1];
}

/** Whether the products follow from `setupInputs` alone. An install that builds or copies source depends on the whole tree. */
export function dependsOnInputsOnly(worktree: string, settings: RecipeSettings, products: string[]): boolean {
  if (settings.setupInputs.length > 0) return true;
  const lockfiles = INSTALLS.map(([lockfile]) => join(worktree, lockfile)).filter(existsSync);
  const commands = setupCommand(worktree, settings).split(" && ");
  return (
    commands.every((command) => PLAIN_INSTALL.test(command)) &&
    products.every((path) => DEPENDENCY_FOLDER.test(path)) &&
    !lockfiles.some((path) => /\bfile:|\bdirectory = /.test(readFileSync(path, "utf8")))
  );
}

/** Whether it is worth waiting for another worktree's install, to copy what that makes. */
export function mayBeCopied(worktree: string, settings: RecipeSettings): boolean {
  return !NEVER_COPIED.test(setupCommand(worktree, settings)) && dependsOnInputsOnly(worktree, settings, []);
}

/** The ids of the files that the set-up reads. */
export async function setupInputs(worktree: string, settings: RecipeSettings): Promise<string[]> {
  const isInput = pathMatcher(settings.setupInputs.length > 0 ? settings.setupInputs : INSTALL_INPUTS);
  const entries = await gitList(worktree, ["ls-files", "--stage", "-z"]);
  return entries.filter((entry) => isInput(entry.slice(entry.indexOf("\t") + 1)));
}
