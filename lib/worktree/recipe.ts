import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../config/setting-table.ts";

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
export const LOCKFILES = INSTALLS.map(([lockfile]) => lockfile);
const PYTHON_LOCKFILE = /^(uv|poetry|Pipfile)\./;

/** These resolve versions anew each time, so they are only ever suggested. */
const UNLOCKED_INSTALLS: [manifest: string, command: string][] = [
  ["package.json", "npm install --no-package-lock"],
  ["requirements.txt", "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt pytest"],
  ["pyproject.toml", "python3 -m venv .venv && .venv/bin/pip install -e . pytest"],
  ["setup.py", "python3 -m venv .venv && .venv/bin/pip install -e . pytest"],
];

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
