import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { UserError } from "../errors.ts";

export const MEGABYTE = 1024 * 1024;

/** Reads a file that a person saved: UTF-8 with or without a BOM, with any line ending. Lines end in LF. */
export function readTextFile(path: string, maxBytes: number = MEGABYTE): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw new UserError(`There is no file at ${path}.`, "Check the path.");
  if (stats.size > maxBytes) throw tooLarge(path, maxBytes);
  return decodeText(readFileSync(path), path, maxBytes);
}

/** `readTextFile` for bytes that came from elsewhere; `source` names them in errors. */
export function decodeText(bytes: Uint8Array, source: string, maxBytes: number = MEGABYTE): string {
  if (bytes.length > maxBytes) throw tooLarge(source, maxBytes);
  if (bytes.includes(0) || !isUtf8(bytes)) throw new UserError(`${source} is not UTF-8 text.`, "Save it as UTF-8.");
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}

function tooLarge(source: string, maxBytes: number): UserError {
  return new UserError(`${source} is larger than the limit of ${maxBytes} bytes.`, "Shorten or split it.");
}
