import { forEachChild, type SyntaxNode } from "unbash";
import {
  commandsIn,
  descendants,
  outsideWords,
  programOf,
  type ShellWord,
  wordsOf,
} from "../../process/shell-syntax.ts";
import { type Flow, inTurn, isBusy, NOTHING, together, unbounded } from "./flow.ts";

interface Part {
  node: SyntaxNode;
  flow: Flow;
  /** If it fails, the shell may end. */
  stops: boolean;
}

/** Joins the flows of a script's commands as its operators, loops and exits do. `flowOfCommand` keeps `shell` current. */
export function flowOfSyntax<ShellState extends { errexit: boolean }>(
  root: SyntaxNode,
  outermost: ShellState,
  flowOfCommand: (words: ShellWord[], shell: ShellState) => Flow,
): Flow {
  const exits = new Set(["exit", "return", "break"]);
  const visit = (node: SyntaxNode, shell: ShellState): Part => {
    if (node.type === "Word") return { node, flow: NOTHING, stops: false };
    if (node.type === "Command") {
      const flow = flowOfCommand(wordsOf(node), shell);
      return { node, flow, stops: exits.has(programOf(wordsOf(node))) || (shell.errexit && isBusy(flow)) };
    }
    if (node.type === "Function" && calls(node, /^exit$/)) exits.add(node.name.value);
    const inner = node.type === "Subshell" ? { ...shell } : shell;
    const parts: Part[] = [];
    forEachChild(node, (child) => void parts.push(visit(child, inner)));
    return { node, flow: join(node, parts), stops: deciding(node, parts).some(({ stops }) => stops) };
  };
  return visit(root, outermost).flow;
}

function join(node: SyntaxNode, parts: Part[]): Flow {
  const flows = parts.map(({ flow }) => flow);
  const all = together(flows);
  switch (node.type) {
    case "AndOr":
      return node.operators.includes("&&") ? inTurn(flows) : all;
    case "For":
    case "ArithmeticFor":
    case "While":
      return parts.some(({ stops }) => stops) && (isBusy(all) || asks(node)) ? unbounded(all) : all;
    case "Script":
    case "CompoundList": {
      // Assertions of the shell's own, as in `[ -f x ] || exit 1`, leave no trace when they pass.
      const assertions = parts.filter((part) => part.stops && asks(part.node));
      if (!isBusy(all)) return assertions.length > 1 ? unbounded(all) : all;
      const before = parts.slice(0, flows.findLastIndex(isBusy));
      const isCut = before.some((part) => part.stops && (isBusy(part.flow) || assertions.includes(part)));
      return isCut ? together([all, { calls: [], ends: [{ calls: flows.findLast(isBusy)?.calls ?? [] }] }]) : all;
    }
    default:
      return all;
  }
}

/** Under `set -e`, neither `lint || status=1` nor `if lint` ends anything. */
function deciding(node: SyntaxNode, parts: Part[]): Part[] {
  if (node.type === "If") return parts.slice(1);
  const fallback = node.type === "AndOr" && node.operators.at(-1) === "||" ? parts.at(-1) : undefined;
  return fallback && !calls(fallback.node, /^false$/) ? [fallback] : parts;
}

function asks(node: SyntaxNode): boolean {
  return calls(node, /^(test|\[)$/) || descendants(node).some(({ type }) => type === "TestCommand");
}

function calls(node: SyntaxNode, program: RegExp): boolean {
  return commandsIn(node, outsideWords).some((command) => program.test(programOf(wordsOf(command))));
}
