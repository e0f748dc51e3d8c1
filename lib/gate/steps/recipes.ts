import type { ShellWord } from "../../process/shell-syntax.ts";
import { type Flow, inTurn, NOTHING, together } from "./flow.ts";
import { optionValues, toolName } from "./tool.ts";
import { type ReadFile, resolveInTree } from "./tree.ts";

/** A Makefile or a justfile, with its simple variables filled in. */
export interface Recipes {
  folder: string;
  rules: Map<string, { needs: string[]; lines: string[] }>;
  /** The targets that the call asks for. */
  goals: string[];
}

export const RECIPE_FILES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile"],
};

const OPTION_WITH_VALUE = /^(-[CfIoW]|--directory|--file|--makefile|--justfile)$/;

/** The folder that a call of make or just works in, and the files that it names in place of the usual ones. */
export function locateRecipes(words: ShellWord[], from: string | undefined): { folder?: string; named: string[] } {
  return {
    folder: resolveInTree(from, optionValues(words, /^(-C|--directory)$/)[0] ?? "."),
    named: optionValues(words, /^(-f|--file|--makefile|--justfile)$/),
  };
}

/** What a call of make or just will follow. Undefined if that cannot be told from the tree. */
export function readRecipes(words: ShellWord[], from: string | undefined, readFile: ReadFile): Recipes | undefined {
  const { folder, named } = locateRecipes(words, from);
  const read = (name: string): string[] => {
    const path = resolveInTree(folder, name);
    return [path && readFile(path)].filter((text) => text !== undefined);
  };
  const [text] = (named.length > 0 ? named : (RECIPE_FILES[toolName(words)] ?? [])).flatMap(read);
  if (folder === undefined || text === undefined) return undefined;

  const whole = text.replace(/^-?include +(.+)$/gm, (_, names: string) => names.split(/\s+/).flatMap(read).join("\n"));
  const rules = rulesOf(withVariables(whole));
  const operands = words
    .map(({ value }) => value)
    .filter((value, at, all) => at > 0 && !/^-|=|^\d+$/.test(value) && !OPTION_WITH_VALUE.test(all[at - 1] ?? ""));
  const byDefault =
    /^\.DEFAULT_GOAL *:?= *(\S+)/m.exec(whole)?.[1] ?? [...rules.keys()].find((name) => !/^\.|%/.test(name));
  const goals = operands.length > 0 ? operands : [byDefault ?? ""];
  return goals.every((goal) => rules.has(goal)) ? { folder, rules, goals } : undefined;
}

/** A recipe waits for its prerequisites, and each of its lines for the one before. */
export function flowOfGoals({ rules, goals }: Recipes, keepsGoing: boolean, flowOfLine: (line: string) => Flow): Flow {
  const siblings = keepsGoing ? together : (flows: Flow[]) => inTurn(flows);
  const flows = new Map<string, Flow>();
  const flowOf = (target: string): Flow => {
    const rule = rules.get(target);
    if (!rule || flows.has(target)) return flows.get(target) ?? NOTHING;
    flows.set(target, NOTHING);
    const needed = new Set(rule.needs);
    for (const name of needed) for (const below of rules.get(name)?.needs ?? []) needed.add(below);
    const recipe = inTurn(rule.lines.map(flowOfLine), [target]);
    const flow = inTurn([siblings(rule.needs.map(flowOf)), recipe], [...needed]);
    flows.set(target, flow);
    return flow;
  };
  return siblings(goals.map(flowOf));
}

/** Joins continued lines, and fills in the variables that the file itself sets. */
export function withVariables(text: string): string {
  const joined = text.replaceAll("\\\n", " ");
  const variables = new Map([...joined.matchAll(/^(\w+) *[:?]?= *(.*)$/gm)].map(([, name, value]) => [name, value]));
  variables.set("MAKE", "make");
  const fill = (source: string): string =>
    source.replace(/(?<!\$)\$[({](\w+)[)}]/g, (reference, name) => variables.get(name) ?? reference);
  return fill(fill(joined));
}

function rulesOf(text: string): Recipes["rules"] {
  const rules: Recipes["rules"] = new Map();
  let targets: string[] = [];
  for (const line of text.split("\n")) {
    const heading = /^([^\s#:=][^:=]*)::?(?![:=])([^;#=]*)(?:;(.*)|#.*)?$/.exec(line);
    if (heading) targets = heading[1]?.match(/\S+/g) ?? [];
    const command = heading ? heading[3] : /^[\t ]+(\S.*)$/.exec(line)?.[1];
    for (const target of targets) {
      const rule = rules.get(target) ?? { needs: [], lines: [] };
      rules.set(target, rule);
      rule.needs.push(...(heading?.[2]?.match(/[^\s|]+/g) ?? []));
      if (command) rule.lines.push(command.replace(/^[\s@+-]*/, "").replaceAll("$$", "$"));
    }
  }
  return rules;
}
