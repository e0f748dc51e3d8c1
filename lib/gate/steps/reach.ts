import { posix } from "node:path";
import { forEachChild, parse, type SyntaxNode } from "unbash";
import {
  inlineScriptOf,
  isShell,
  quoteForShell,
  SHELL_OPTIONS_WITH_VALUE,
  type ShellWord,
  skipOptions,
  skipWrappers,
  wordsOf,
} from "../../process/shell-syntax.ts";
import { findPackage, readScriptCall, scriptsNamedBy, TASK_RUNNER, withHooks } from "./package-scripts.ts";
import { locateRecipes, RECIPE_FILES, withVariables } from "./recipes.ts";
import { optionValues, toolName, toolWords } from "./tool.ts";
import { folderAfter, foldersUpFrom, type ReadFile, readShellScript, resolveInTree } from "./tree.ts";

/** All that the checks run, followed through package scripts, shell scripts and Makefiles. */
export interface Reach {
  /** Each tool's name, with the folders that it runs in. */
  tools: Map<string, Set<string>>;
  /** Script files that are run, and files that are given as configuration. */
  files: Set<string>;
  /** The script names that are looked up in each package.json, or under `ANY_PACKAGE` in all of them. */
  scripts: Map<string, Set<string>>;
}

export const ANY_PACKAGE = "*";

const INTERPRETER = /^(source|\.|node|bun|deno|tsx|ts-node|zx|python|ruby|perl|php)$/;
const INTERPRETER_OPTIONS_WITH_VALUE = `${SHELL_OPTIONS_WITH_VALUE} -r --require --import --loader --preload -W -X`;
const CONFIG_OPTION =
  /^(-c|-p|--project|--config(-?file|-path)?|--rcfile|--ignore-path|--require|--import|--preload|--settings)$/;
const COMMAND_FILES: Record<string, string[]> = { ...RECIPE_FILES, tox: ["tox.ini"] };

/** Follows the commands through the tree. Where it has to guess, it lists too much rather than too little. */
export function traceReach(commands: string[], readFile: ReadFile): Reach {
  const tracer = new Tracer(readFile);
  for (const command of commands) tracer.script(command, ".");
  return tracer.reach;
}

class Tracer {
  readonly reach: Reach = { tools: new Map(), files: new Set(), scripts: new Map() };
  readonly #seen = new Set<string>();
  readonly #readFile: ReadFile;

  constructor(readFile: ReadFile) {
    this.#readFile = readFile;
  }

  script(source: string, from: string): void {
    if (this.#seen.has(`${from}\0${source}`)) return;
    this.#seen.add(`${from}\0${source}`);
    this.#node(parse(source), from);
  }

  /** Returns the folder that the shell is in afterwards. One that cannot be known is taken to be the root. */
  #node(root: SyntaxNode, from: string): string {
    let folder = from;
    forEachChild(root, (child) => {
      folder = this.#node(child, folder);
    });
    if (root.type !== "Command") return root.type === "Subshell" || root.type === "Word" ? from : folder;
    const words = wordsOf(root);
    this.#command(words, folder);
    return folderAfter(words, folder) ?? ".";
  }

  #command(wrapped: ShellWord[], folder: string): void {
    const words = toolWords(wrapped);
    const name = toolName(words);
    for (const tool of [name, toolName(skipWrappers(wrapped))]) addTo(this.reach.tools, tool, folder);
    const inline = inlineScriptOf(words);
    if (inline) {
      this.script(inline.value, folder);
      return;
    }
    for (const value of optionValues(words, CONFIG_OPTION)) this.#file(value, folder);
    if (!words[0]?.value.includes("node_modules/") && words[0]?.value.includes("/")) this.#run(words[0].value, folder);
    if (isShell(name) || INTERPRETER.test(name)) this.#interpreter(words, folder);
    if (Object.hasOwn(COMMAND_FILES, name)) this.#recipes(words, folder);
    if (TASK_RUNNER.test(name)) this.#tasks(words, folder);
    this.#packageScript(words, folder);
  }

  #interpreter(words: ShellWord[], folder: string): void {
    const operands = words.slice(skipOptions(words, words[1]?.value === "run" ? 2 : 1, INTERPRETER_OPTIONS_WITH_VALUE));
    const runsTests = words[1]?.value === "test" || words.some((word) => word.value === "--test");
    const name = toolName(words);
    if (operands[0] && !runsTests) this.#run(operands[0].value, folder, isShell(name) || /^(source|\.)$/.test(name));
  }

  #run(word: string, folder: string, byShell = false): void {
    this.#file(word, folder);
    const text = readShellScript(word, folder, this.#readFile, byShell);
    if (text !== undefined) this.script(text, folder);
  }

  #file(word: string, folder: string): void {
    const path = resolveInTree(folder, word);
    if (path !== undefined) this.reach.files.add(path);
  }

  #recipes(words: ShellWord[], from: string): void {
    const name = toolName(words);
    const { folder = from, named } = locateRecipes(words, from);
    addTo(this.reach.tools, name, folder);
    for (const file of named) this.#file(file, folder);
    for (const file of named.length > 0 ? named : (COMMAND_FILES[name] ?? [])) {
      const path = resolveInTree(folder, file);
      const text = path && this.#readFile(path);
      for (const line of recipeLines(text ?? "")) this.script(line, folder);
    }
  }

  #tasks(words: ShellWord[], folder: string): void {
    for (const name of scriptsNamedBy(words, findPackage(folder, this.#readFile)))
      this.script(`npm run ${quoteForShell(name)}`, folder);
    for (const { value } of words.slice(1)) {
      if (value.includes(" ")) this.script(value, folder);
      else if (/^(turbo|lerna|nx)$/.test(toolName(words))) this.#inEveryPackage(value);
    }
  }

  #packageScript(words: ShellWord[], from: string): void {
    const call = readScriptCall(words, from);
    if (!call) return;
    if (!call.plain) this.#inEveryPackage(call.name);
    const found = findPackage(call.folder, this.#readFile);
    const searched = foldersUpFrom(call.folder);
    // `yarn tsc` runs a binary when no script has that name.
    if (!found?.scripts.has(call.name) && call.manager !== "npm")
      this.script([call.name, ...call.extra].join(" "), call.folder);
    for (const name of withHooks(call.name)) {
      for (const folder of found ? searched.slice(0, searched.indexOf(found.folder) + 1) : searched) {
        addTo(this.reach.scripts, posix.join(folder, "package.json"), name);
      }
      const body = found?.scripts.get(name);
      if (found && body) this.script([body, ...(name === call.name ? call.extra : [])].join(" "), found.folder);
    }
  }

  #inEveryPackage(name: string): void {
    for (const hook of withHooks(name)) addTo(this.reach.scripts, ANY_PACKAGE, hook);
  }
}

/** The shell lines of a Makefile or the like, with its simple variables filled in. */
function recipeLines(text: string): string[] {
  return [...withVariables(text).matchAll(/^(?:[\t ]+|commands *= *)[@+-]*(.+)$/gm)].map(([, line = ""]) => line);
}

function addTo(sets: Map<string, Set<string>>, key: string, value: string): void {
  sets.set(key, (sets.get(key) ?? new Set()).add(value));
}
