import { parse } from "unbash";
import { readTextFile } from "../../config/text-file.ts";
import {
  inlineScriptOf,
  isShell,
  programOf,
  SHELL_OPTIONS_WITH_VALUE,
  type ShellWord,
  skipOptions,
} from "../../process/shell-syntax.ts";
import { flowOfSyntax } from "./control-flow.ts";
import { type Flow, inTurn, isBusy, NOTHING, together, unbounded } from "./flow.ts";
import { findPackage, type Package, readScriptCall, scriptsNamedBy, withHooks } from "./package-scripts.ts";
import type { Step } from "./plan.ts";
import { flowOfGoals, RECIPE_FILES, readRecipes } from "./recipes.ts";
import { toolName, toolWords } from "./tool.ts";
import { folderAfter, type ReadFile, readEachOnce, readShellScript } from "./tree.ts";
import { readWorkspaceCall } from "./workspaces.ts";

export interface Tree {
  readFile: ReadFile;
  /** The path of every package.json. */
  manifests: string[];
}

/** One shell, as far as it has been followed. */
interface ShellState extends Tree {
  folder: string | undefined;
  errexit: boolean;
  /** It runs under `make -k`, which every make below inherits. */
  underMake: boolean;
  /** The scripts that are running, outermost first. */
  callers: string[];
}

const NEVER_A_CHECK =
  /^(|:|cd|pushd|popd|export|local|readonly|declare|unset|set|shopt|shift|trap|test|\[|command|which|echo|printf|cat|true|false|exit|break|return|sleep|mkdir|rm|cp|mv|ln|chmod|touch|pwd|date|kill|wait)$/;
/** They stop at the first command that fails, and keep their commands in a language of their own. */
const OPAQUE_RUNNER = /^(tox|nox|task|mage|invoke|poe)$/;
/** Their wrapper scripts only find and start them. */
const WRAPPED_TOOL = /^(mvn|gradle)$/;
const ERREXIT = /(^| )-([a-z]*e|[a-z]*o errexit)/;

/** Follows a step through script files, recipes and package scripts, to find what a failure in it can keep from running. */
export function traceFlow({ command, folder, errexit }: Step, { readFile, manifests }: Tree): Flow {
  const shell = { readFile: readEachOnce(readFile), manifests, folder, errexit, underMake: false, callers: [] };
  return flowOfScript(command, shell);
}

/** Whether a `set` command turns `-e` on or off, if it does either. */
export function errexitAfter(line: string): boolean | undefined {
  if (!line.startsWith("set ")) return undefined;
  if (ERREXIT.test(line)) return true;
  return ERREXIT.test(line.replaceAll("+", "-")) ? false : undefined;
}

function flowOfScript(source: string, outer: ShellState, own: Partial<ShellState> = {}): Flow {
  const shell = { ...outer, ...own };
  const caller = `${shell.folder}\0${source}`;
  if (outer.callers.includes(caller)) return NOTHING;
  return flowOfSyntax(parse(source), { ...shell, callers: [...outer.callers, caller] }, flowOfCommand);
}

function flowOfCommand(wrapped: ShellWord[], shell: ShellState): Flow {
  const words = toolWords(wrapped);
  const tool = toolName(words);
  const text = [tool, ...words.slice(1).map(({ value }) => value)].join(" ");
  shell.folder = folderAfter(words, shell.folder);
  shell.errexit = errexitAfter(text) ?? shell.errexit;
  if (NEVER_A_CHECK.test(tool)) return NOTHING;

  const call: Flow = { calls: [{ tool, text, nested: shell.callers.length > 1 }], ends: [] };
  if (WRAPPED_TOOL.test(tool)) return call;
  if (OPAQUE_RUNNER.test(tool)) return unbounded(call);
  if (Object.hasOwn(RECIPE_FILES, tool)) return flowOfRecipes(words, shell) ?? unbounded(call);
  const inside = flowOfShellCall(words, shell) ?? flowOfPackageCall(words, shell);
  if (!inside) return /^(source|\.)$/.test(tool) ? NOTHING : call;
  // A script that runs no other program is the check.
  return isBusy(inside) ? inside : together([call, inside]);
}

function flowOfShellCall(words: ShellWord[], shell: ShellState): Flow | undefined {
  const program = programOf(words);
  const isSourced = /^(source|\.)$/.test(program);
  const at = isShell(program) || isSourced ? skipOptions(words, 1, SHELL_OPTIONS_WITH_VALUE) : 0;
  const options = words.slice(1, at).map(({ value }) => value);
  const file = words[at]?.value ?? "";
  const byShell = at > 0;
  const isOutside = file.startsWith("/") && (isShell(program) || (!byShell && file.endsWith(".sh")));
  const source =
    inlineScriptOf(words)?.value ??
    (isOutside ? readOutside(file) : undefined) ??
    (byShell || file.includes("/") ? readShellScript(file, shell.folder, shell.readFile, byShell) : undefined);
  if (source === undefined) return isShell(program) ? unbounded(NOTHING) : undefined;
  const errexit = ERREXIT.test([...options, /^#!.*/.exec(source)?.[0]].join(" ")) || (isSourced && shell.errexit);
  return flowOfScript(source, shell, { errexit });
}

function readOutside(path: string): string | undefined {
  try {
    return readTextFile(path);
  } catch {
    return undefined;
  }
}

function flowOfRecipes(words: ShellWord[], shell: ShellState): Flow | undefined {
  const recipes = readRecipes(words, shell.folder, shell.readFile);
  if (!recipes) return undefined;
  const underMake = shell.underMake || words.some(({ value }) => /^-[a-z]*k|^--keep-going$/.test(value));
  const own = { folder: recipes.folder, errexit: false, underMake };
  const flow = flowOfGoals(recipes, underMake, (line) => flowOfScript(line, shell, own));
  // Only the outermost make is heard to name the targets that failed.
  return shell.underMake ? { ...flow, ends: flow.ends.map(({ calls }) => ({ calls })) } : flow;
}

function flowOfPackageCall(words: ShellWord[], shell: ShellState): Flow | undefined {
  const flowOf = (found: Package, name: string): Flow => {
    const bodies = withHooks(name).flatMap((hook) => found.scripts.get(hook) ?? []);
    return inTurn(bodies.map((body) => flowOfScript(body, shell, { folder: found.folder, errexit: false })));
  };
  const workspace = readWorkspaceCall(words, shell.manifests, shell.readFile);
  if (workspace) {
    const all = together(workspace.scripts.map(({ found, name }) => flowOf(found, name)));
    return workspace.keepsGoing || workspace.scripts.length === 1 ? all : unbounded(all);
  }

  const tool = toolName(words);
  const call = readScriptCall(words, shell.folder);
  const folder = call?.folder ?? shell.folder;
  const isRunner = /^(npm-run-all|run-s|run-p|concurrently)$/.test(tool);
  const found = (call || isRunner) && folder !== undefined ? findPackage(folder, shell.readFile) : undefined;
  if (!found) return undefined;
  if (call) return found.scripts.has(call.name) ? flowOf(found, call.name) : undefined;
  const flows = [
    ...words.flatMap((word) => scriptsNamedBy([word, word], found)).map((name) => flowOf(found, name)),
    ...words.filter(({ value }) => value.includes(" ")).map(({ value }) => flowOfScript(value, shell)),
  ];
  const keepsGoing = tool === "concurrently" || words.some(({ value }) => /^(-c|--continue-on-error)$/.test(value));
  return keepsGoing ? together(flows) : inTurn(flows);
}
