import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Where gaffer's own copy of pi is installed. */
export function piPackageFolder(): string {
  return dirname(dirname(Bun.resolveSync("@earendil-works/pi-coding-agent", import.meta.dir)));
}

export function piPackageVersion(): string {
  return JSON.parse(readFileSync(join(piPackageFolder(), "package.json"), "utf8")).version;
}
