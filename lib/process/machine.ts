import { lstatSync, mkdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../errors.ts";

/** A private folder that all of this user's gaffer processes share, whatever their repository: ports and cores are the machine's. */
export function machineFolder(): string {
  const user = process.getuid?.();
  const folder = join(realpathSync(tmpdir()), `gaffer-${user}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.uid !== user || !stats.isDirectory()) {
    throw new UserError(`${folder} is not a folder of yours.`, "Remove it, or point TMPDIR elsewhere.");
  }
  return folder;
}

/** For programs that gaffer compiles. It exists once this returns, so that a sandbox can make it read-only. */
export function programsFolder(): string {
  const folder = join(machineFolder(), "programs");
  mkdirSync(folder, { recursive: true });
  return folder;
}
