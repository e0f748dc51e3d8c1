import { basename } from "node:path";
import { type Problem, quote, reporter } from "../../config/problems.ts";
import { isShell, quoteForShell } from "../../process/shell-syntax.ts";
import type { StrictCheck } from "../../store/units.ts";
import type { Task } from "../types.ts";

/** A command with any of these may have put `{item}` where quotes would not protect it. */
const SHELL_QUOTING = /["'`\\#]|<<|\(\(|\$[{[]/;

/** An item may be any file's name, and must reach a sweep's commands as text: never as an option or as code. */
export function commandProblems(task: Task, items: string[]): Problem[] {
  const problems: Problem[] = [];
  const add = reporter(problems, task.field);

  if (/\$\{item\}/.test(JSON.stringify(task))) {
    const fix = "Drop the $, or write {{item}} to keep the text.";
    add("foreach", "A $ stands before {item}, as if it were a variable.", fix);
  }

  const commands = [...task.verify, ...[...task.checks, ...task.evidenceChecks].flatMap((check) => check.argv)];
  const flagLike = items.find((item) => item.startsWith("-"));
  if (flagLike && commands.some((command) => /(^|[\s"'])\{item\}/.test(command))) {
    add("foreach", `A check would take ${quote(flagLike)} for an option.`, "Write ./{item} there.");
  }

  const special = items.find((item) => quoteForShell(item) !== item);
  if (special && task.verify.some((command) => command.includes("{item}") && SHELL_QUOTING.test(command))) {
    const fix = "Leave quotes out of the command, since gaffer quotes the item, or use checks.";
    add("verify", `${quote(special)} cannot be put safely into a command that has quoting of its own.`, fix);
  }
  for (const key of ["checks", "evidenceChecks"] as const) {
    if (special && task[key].some(hasItemInScript)) {
      add(key, `A shell would read ${quote(special)} as code.`, 'Pass {item} after the script, and write "$0" in it.');
    }
  }
  return problems;
}

/** The script of `sh -c` is a shell command too, but one that nothing here can quote for. */
function hasItemInScript({ argv }: StrictCheck): boolean {
  const shell = argv.findIndex((word) => isShell(basename(word)));
  const flag = argv.findIndex((word, at) => at > shell && /^-[a-z]*c[a-z]*$/.test(word));
  return shell >= 0 && flag >= 0 && argv[flag + 1]?.includes("{item}") === true;
}
