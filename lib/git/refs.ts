import { UserError } from "../errors.ts";
import { git, tryGit } from "./git.ts";

export const USUAL_DEFAULTS = ["main", "master", "trunk"];

// Many landings want packed-refs at once. A change to a ref outlives us, since a killed git would leave its lock behind.
const PATIENT = ["-c", "core.packedRefsTimeout=10000", "-c", "core.filesRefLockTimeout=10000"];

/** The commit that a revision names, if any. */
export async function findCommit(cwd: string, revision: string): Promise<string | undefined> {
  const found = await tryGit(cwd, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`]);
  return found.exit === 0 ? found.stdout.trim() : undefined;
}

export function branchTip(cwd: string, branch: string): Promise<string | undefined> {
  return findCommit(cwd, `refs/heads/${branch}`);
}

/** The branch that a checkout is on, unless its HEAD is detached. */
export async function currentBranch(checkout: string): Promise<string | undefined> {
  const { stdout } = await tryGit(checkout, ["symbolic-ref", "--quiet", "HEAD"]);
  return stdout.trim().replace(/^refs\/heads\//, "") || undefined;
}

const trees = new Map<string, string>();

/** The tree of a commit, given by its full id. */
export async function treeOf(cwd: string, commit: string): Promise<string> {
  const tree = trees.get(commit) ?? (await git(cwd, ["rev-parse", "--verify", `${commit}^{tree}`]));
  trees.set(commit, tree);
  return tree;
}

/** Spares `treeOf` a question whose answer came with another. */
export function rememberTree(commit: string, tree: string): void {
  trees.set(commit, tree);
}

export async function isAncestor(cwd: string, ancestor: string, descendant: string): Promise<boolean> {
  return (await tryGit(cwd, ["merge-base", "--is-ancestor", ancestor, descendant])).exit === 0;
}

/** Undefined if the two share no history. */
export async function mergeBase(cwd: string, one: string, other: string): Promise<string | undefined> {
  const { exit, stdout } = await tryGit(cwd, ["merge-base", one, other]);
  return exit === 0 ? stdout.trim() : undefined;
}

/** The local branch that a remote's HEAD names, else one with a usual name, else the one that is checked out. */
export async function defaultBranch(root: string): Promise<string> {
  const format = "--format=%(refname) %(symref:lstrip=3) %(HEAD)";
  const lines = await git(root, ["for-each-ref", format, "refs/heads", "refs/remotes/origin/HEAD"]);
  const refs = lines.split("\n").map((line) => line.split(" "));
  const current = refs.find(([, , head]) => head === "*")?.[0]?.replace("refs/heads/", "");
  const remoteDefault = refs.find(([name]) => name === "refs/remotes/origin/HEAD")?.[1];
  const isLocal = (branch?: string): boolean => refs.some(([name]) => name === `refs/heads/${branch}`);
  const branch = [remoteDefault, ...USUAL_DEFAULTS, current].find(isLocal);
  if (branch) return branch;
  throw new UserError("This repository has no default branch.", "Make a first commit, or name a branch with --base.");
}

export async function setRef(cwd: string, ref: string, commit: string): Promise<void> {
  await git(cwd, [...PATIENT, "update-ref", "-m", "gaffer", ref, commit], { outlive: true });
}

export async function deleteRef(cwd: string, ref: string): Promise<void> {
  await git(cwd, [...PATIENT, "update-ref", "-d", ref], { outlive: true });
}
