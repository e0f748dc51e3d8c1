import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";

const MOST_LINKS = 40;

/** The path from `root` to what `path` really names, which need not exist yet. Undefined if that is outside it. */
export function pathInside(root: string, path: string): string | undefined {
  const inside = relative(realTarget(root), realTarget(resolve(root, path)));
  return inside === ".." || inside.startsWith("../") ? undefined : inside;
}

/** Whether something can be put at a path: a commit may hold that path itself, or a link on the way to it. */
export function isFreeSpot(target: string): boolean {
  if (statOf(target)) return false;
  let parent = dirname(target);
  while (!existsSync(parent)) parent = dirname(parent);
  return realpathSync(parent) === parent && Boolean(statOf(parent)?.isDirectory());
}

/** `a/b/c` gives `a` and `a/b`. */
export function foldersOf(file: string): string[] {
  return [...file.matchAll(/\//g)].map((slash) => file.slice(0, slash.index));
}

/** Of a link itself. Undefined also where a file stands in a folder's place. */
export function statOf(path: string): ReturnType<typeof lstatSync> {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Follows links as a write would, also where the last parts do not exist yet. */
function realTarget(path: string, links = 0): string {
  try {
    return realpathSync(path);
  } catch {
    const parent = realTarget(dirname(path), links);
    const target = join(parent, basename(path));
    if (!statOf(target)?.isSymbolicLink()) return target;
    return links < MOST_LINKS ? realTarget(resolve(parent, readlinkSync(target)), links + 1) : "/";
  }
}
