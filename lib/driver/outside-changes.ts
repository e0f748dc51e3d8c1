import { lstatSync } from "node:fs";
import { join } from "node:path";
import { git, gitList } from "../git/git.ts";
import { findConfiner } from "../process/confinement.ts";
import { listOf } from "../text.ts";
import type { Site } from "../worktree/sandbox.ts";

const GAFFERS_OWN = /^refs\/gaffer\/|\/pi-[^/]+$/;

/**
 * Where writes cannot be confined, notes how the primary checkout and the shared refs stand, and on disposal reports
 * what has changed. Nothing is reverted: the user may have done it.
 */
export async function watchOutside(
  { workspace, settings }: Site,
  report: (changes: string) => void,
): Promise<AsyncDisposable | undefined> {
  if (!settings.unconfined && (await findConfiner())) return undefined;
  const before = await survey(workspace.root, workspace.gitDir);
  const compare = async (): Promise<void> => {
    const after = await survey(workspace.root, workspace.gitDir);
    const names = new Set([...before.keys(), ...after.keys()]);
    const changed = [...names].filter((name) => before.get(name) !== after.get(name));
    if (changed.length === 0) return;
    report(
      `Changed outside the worktree during this unconfined run, by the worker or by someone else: ${listOf(changed)}.`,
    );
  };
  return { [Symbol.asyncDispose]: compare };
}

async function survey(root: string, gitDir: string): Promise<Map<string, string>> {
  const [status, refs] = await Promise.all([
    gitList(root, ["status", "--porcelain", "-z", "--no-renames"]),
    git(root, ["for-each-ref", "--format=%(refname) %(objectname)"]),
  ]);
  const version = (path: string): string => String(lstatSync(path, { throwIfNoEntry: false })?.mtimeMs);
  const sharedRefs = refs.split("\n").map((line) => line.split(" ") as [string, string]);
  return new Map([
    ...status.map((entry): [string, string] => [entry.slice(3), entry + version(join(root, entry.slice(3)))]),
    ...["config", "hooks", "HEAD"].map((name): [string, string] => [`.git/${name}`, version(join(gitDir, name))]),
    ...sharedRefs.filter(([name]) => !GAFFERS_OWN.test(name)),
  ]);
}
