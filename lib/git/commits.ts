import { UserError } from "../errors.ts";
import { git, gitList, tryGit } from "./git.ts";
import { treeOf } from "./refs.ts";

export interface Merge {
  /** With conflict markers in the files that `conflicts` names. */
  tree: string;
  conflicts: string[];
}

export interface ChangedFile {
  /** git's letter: A, D, M, R or T. */
  status: string;
  path: string;
  /** Differs from `path` after a rename. */
  oldPath: string;
}

export interface Diff {
  files: ChangedFile[];
  patch: string;
}

// Work in progress is squashed before it lands, so it needs neither the user's identity nor their signature.
const GAFFER_IDENTITY = {
  GIT_AUTHOR_NAME: "gaffer",
  GIT_AUTHOR_EMAIL: "gaffer@localhost",
  GIT_COMMITTER_NAME: "gaffer",
  GIT_COMMITTER_EMAIL: "gaffer@localhost",
};

/** Makes a commit of gaffer's own, which no ref points to yet. */
export function commitTree(cwd: string, tree: string, parent: string, message: string): Promise<string> {
  const input = `${message.replaceAll("\0", "")}\n`;
  return git(cwd, ["commit-tree", "--no-gpg-sign", "-p", parent, tree], { input, env: GAFFER_IDENTITY });
}

/** Applies the change between two commits onto a third, in memory. History plays no part, however a worker bent it. */
export async function applyChange(
  cwd: string,
  { from, to, onto }: Record<"from" | "to" | "onto", string>,
): Promise<Merge> {
  if (from === onto) return { tree: await treeOf(cwd, to), conflicts: [] };
  // Giving both sides `from` as their parent makes it the merge base; `--merge-base` needs a later git.
  const sides = await Promise.all([onto, to].map((side) => commitTree(cwd, `${side}^{tree}`, from, "Side of a merge")));
  const merged = await tryGit(cwd, ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...sides]);
  const [tree, ...conflicts] = merged.stdout.split("\0").filter(Boolean);
  if (!tree) throw new UserError(`git could not merge: ${merged.stderr.trim()}`, "Mend that, then try again.");
  // Some conflicts, such as a folder renamed two ways, belong to no file.
  return { tree, conflicts: merged.exit !== 0 && conflicts.length === 0 ? ["(renamed folders)"] : conflicts };
}

export async function changedFiles(cwd: string, from: string, to: string): Promise<ChangedFile[]> {
  return readRawDiff(await git(cwd, ["diff-tree", "-r", "-M", "-z", "--raw", from, to]));
}

/** `changedFiles` and the whole patch, from one comparison. */
export async function diffBetween(cwd: string, from: string, to: string): Promise<Diff> {
  const output = await git(cwd, ["diff-tree", "-r", "-M", "-z", "--raw", "-p", from, to]);
  // An empty field ends the list.
  const end = output.indexOf("\0\0");
  return end < 0
    ? { files: [], patch: "" }
    : { files: readRawDiff(output.slice(0, end)), patch: `${output.slice(end + 2)}\n` };
}

/** The files in a checkout's index: all, or those that the pathspecs name. */
export function trackedFiles(checkout: string, ...pathspecs: string[]): Promise<string[]> {
  return gitList(checkout, ["ls-files", "-z", "--", ...pathspecs]);
}

/** Every path that a change touches, with both names of a renamed file. */
export function touchedPaths(files: ChangedFile[]): string[] {
  return [...new Set(files.flatMap(({ oldPath, path }) => [oldPath, path]))];
}

export function patchBetween(cwd: string, from: string, to: string): Promise<string> {
  return git(cwd, ["diff-tree", "-p", "-M", from, to]);
}

export function diffstat(cwd: string, from: string, to: string): Promise<string> {
  return git(cwd, ["diff-tree", "-r", "-M", "--stat=100,60,40", from, to]);
}

/** Each file is a field that ends in its status, as in `:100644 100644 <id> <id> R087`, and then its one or two paths. */
function readRawDiff(raw: string): ChangedFile[] {
  const fields = raw.split("\0").filter(Boolean).values();
  const files: ChangedFile[] = [];
  for (const field of fields) {
    const status = field.charAt(field.lastIndexOf(" ") + 1);
    const oldPath = fields.next().value ?? "";
    files.push({ status, oldPath, path: status === "R" ? (fields.next().value ?? "") : oldPath });
  }
  return files;
}
