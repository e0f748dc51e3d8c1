import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** What ships with gaffer: agent presets, example jobs and schemas. */
export const REFERENCES = join(import.meta.dir, "../../references");

/** The root of the checkout that holds an absolute `folder`, or that folder if it is in none. */
export function checkoutRoot(folder: string): string {
  if (!existsSync(folder)) return folder;
  for (let at = folder; at !== dirname(at); at = dirname(at)) {
    if (existsSync(join(at, ".git"))) return at;
  }
  return folder;
}
