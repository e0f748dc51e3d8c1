import { writeSync } from "node:fs";
import { chalkStderr } from "chalk";
import { describeError, UserError } from "../errors.ts";
import { plain } from "../text.ts";

const STDOUT = 1;
const STDERR = 2;

let printingIsOptional = false;

/** The answer. Text that came from a worker, a log or a file goes through `plain` first. */
export function print(text: string): void {
  write(STDOUT, `${text}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves the C1 controls as they are, and some terminals obey them.
  print(JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`));
}

/** The narration. */
export function narrate(text: string): void {
  write(STDERR, `${text}\n`);
}

export function warn(text: string): void {
  narrate(`${chalkStderr.yellow("warning:")} ${plain(text)}`);
}

export function printError(error: unknown): void {
  const isOurs = error instanceof UserError;
  narrate(`${chalkStderr.red("error:")} ${withoutPasswords(plain(isOurs ? error.message : describeError(error)))}`);
  if (isOurs) narrate(`${chalkStderr.dim("hint:")} ${plain(error.hint)}`);
  else if (process.env.GAFFER_DEBUG && error instanceof Error) narrate(error.stack ?? "");
}

/** For a command whose work matters more than its output: it goes on when its reader has gone. */
export function outliveReader(): void {
  printingIsOptional = true;
}

/** Rows in aligned columns. Cells may be coloured. */
export function table(rows: string[][], indent = ""): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => Bun.stringWidth(row[column] ?? ""))));
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
  return rows.map((row) => indent + row.map(pad).join("  ").trimEnd()).join("\n");
}

/** An error may quote a misplaced argument, such as a queue's URL. */
function withoutPasswords(text: string): string {
  return text.replace(/(rediss?:\/\/)(?![^\s@]*:@)\S*@/gi, "$1***@");
}

/** Writes all of it before returning, so that an exit cuts nothing off. */
function write(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EAGAIN") Bun.sleepSync(1);
      else if (printingIsOptional || descriptor === STDERR) return;
      else if ((error as NodeJS.ErrnoException).code === "EPIPE") process.exit(0);
      else throw error;
    }
  }
}
