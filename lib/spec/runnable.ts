import type { SyntaxNode } from "unbash";
import { descendants, parseShell, programOf, wordsOf } from "../process/shell-syntax.ts";
import { parseSpec, type TaskSpec, TaskSpecError } from "./spec.ts";
import { swallowsFailure } from "./strict-script.ts";
import { refuseCommand } from "./trial.ts";
import { findSyntaxError } from "./verify-script.ts";

const CHECKS_NOTHING = /^(echo|printf|true|:|exit|set|cd|pwd|export|sleep|)$/;

/** A spec whose VERIFY block is valid shell, is allowed to run, and is able to fail. */
export function readRunnableSpec(text: string): TaskSpec {
  const spec = parseSpec(text);
  const fault = findSyntaxError(spec.verify) ?? findFault(spec.verify);
  if (!fault) return spec;
  throw new TaskSpecError(
    "compose_invalid",
    fault,
    "Write a VERIFY block that only runs checks, and fails unless the work is done.",
  );
}

function findFault(script: string): string | undefined {
  const refusal = refuseCommand(script);
  if (refusal) return `The VERIFY block may not run: ${refusal}`;
  const statements = parseShell(script).commands.filter((statement) => !swallowsFailure(statement, script));
  const canFail = statements.some((statement) => descendants(statement).some(isCheck));
  return canFail ? undefined : "The VERIFY block checks nothing: it exits with 0 whatever it finds.";
}

function isCheck(node: SyntaxNode): boolean {
  if (node.type === "Command") return !CHECKS_NOTHING.test(programOf(wordsOf(node)));
  return node.type === "TestCommand" || node.type === "ArithmeticCommand";
}
