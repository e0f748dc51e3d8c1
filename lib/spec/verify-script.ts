import { parse } from "unbash";
import { quote } from "../config/problems.ts";
import { quoteForShell } from "../process/shell-syntax.ts";
import type { Conclusion } from "../store/result.ts";
import { makeStrict } from "./strict-script.ts";

/** `grep -q` and `test` fail in silence, which would leave the worker nothing to go on. */
const NAME_THE_FAILURE = String.raw`trap "[[ \$- != *e* ]] || echo VERIFY failed at line \$LINENO: \"\$BASH_COMMAND\"" ERR`;

/** The VERIFY block as one check: a shell command that runs it whole under `bash -e`. */
export function verifyCommand(script: string): string {
  return `bash -e -c ${quoteForShell(`${NAME_THE_FAILURE}; ${makeStrict(script)}`)}`;
}

/** A result for people: where it quotes the command of `verifyCommand`, it says VERIFY instead. */
export function withVerifyNamed<Result extends Conclusion>(result: Result): Result {
  const { summary, gate } = result;
  const start = RegExp.escape(`bash -e -c '${NAME_THE_FAILURE};`);
  const named = (text: string): string =>
    text.replace(new RegExp(`\`${start}.*?['…]\`(?=: )|^${start}.*`, "s"), "VERIFY");
  const checks = gate?.checks.map((check) => ({ ...check, command: named(check.command) })) ?? [];
  return { ...result, summary: named(summary), gate: gate && { ...gate, reason: named(gate.reason), checks } };
}

/** What is wrong with the script's syntax, if anything, in words for whoever wrote it. */
export function findSyntaxError(script: string): string | undefined {
  const [error] = parse(script).errors ?? [];
  return error && `The VERIFY block is not valid shell: ${error.message}, at ${quote(script.slice(error.pos))}.`;
}
