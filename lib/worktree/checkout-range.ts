import { UserError } from "../errors.ts";
import { commitTree } from "../git/commits.ts";
import { git } from "../git/git.ts";
import { defaultBranch, findCommit, mergeBase, treeOf, USUAL_DEFAULTS } from "../git/refs.ts";
import { snapshotTree } from "./work.ts";

/** Where GitHub Actions and GitLab CI name the branch that a pull request is for. */
const TARGET_VARIABLES = ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"];
/** Left out while they are untracked, even if nobody ignored them: a snapshot is shown to models and sent to other machines. */
const CREDENTIAL_FILES = [
  ...[".env", ".env.*", "*.env", ".envrc", "!.env.example"],
  ...[".npmrc", ".netrc", ".pypirc", ".pgpass", ".git-credentials", "auth.json", "credentials.json"],
  ...["*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.tfvars", "*.tfstate"],
  ...["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"],
];
const FETCH_HINT =
  "Fetch the history: git fetch --unshallow origin BRANCH:refs/remotes/origin/BRANCH (fetch-depth: 0).";

/** A commit of the checkout around `cwd` as it is now: HEAD, and on top of it whatever is not committed. */
export async function snapshotCheckout(cwd: string): Promise<string> {
  const head = await requireCommit(cwd, "HEAD");
  const places = await git(cwd, ["rev-parse", "--show-toplevel", "--absolute-git-dir"]);
  const [checkout = "", gitDir] = places.split("\n");
  const tree = await snapshotTree(checkout, gitDir, CREDENTIAL_FILES);
  return tree === (await treeOf(cwd, head)) ? head : commitTree(cwd, tree, head, "Uncommitted work");
}

export async function requireCommit(cwd: string, revision: string): Promise<string> {
  const commit = await findCommit(cwd, revision);
  if (commit) return commit;
  throw new UserError(`${revision} is not a unit, a branch or a commit.`, "Check the name, or make a first commit.");
}

/** Where a commit forked from `wanted`, or from the default branch. A CI checkout has only the remote's branches. */
export async function findForkPoint(cwd: string, commit: string, wanted?: string): Promise<string> {
  const names = wanted ? [wanted, `origin/${wanted}`] : await likelyBases(cwd);
  for (const name of names) {
    const tip = await findCommit(cwd, name);
    if (!tip) continue;
    const fork = await mergeBase(cwd, tip, commit);
    if (fork) return fork;
    throw new UserError(`This commit shares no history with ${name}.`, await hintFor(cwd));
  }
  throw new UserError(`There is no ${wanted ? `base ${wanted}` : "base branch"} to compare with.`, await hintFor(cwd));
}

async function likelyBases(cwd: string): Promise<string[]> {
  const target = TARGET_VARIABLES.map((name) => process.env[name]).find(Boolean);
  if (target) return [`origin/${target}`, target];
  const local = await defaultBranch(cwd).then(
    (branch) => [branch],
    () => [],
  );
  const remote = ["HEAD", ...USUAL_DEFAULTS].map((name) => `origin/${name}`);
  // With no usual name at hand, the local default is only the branch that happens to be checked out.
  return local.some((branch) => USUAL_DEFAULTS.includes(branch)) ? local : [...remote, ...local];
}

async function hintFor(cwd: string): Promise<string> {
  const isShallow = (await git(cwd, ["rev-parse", "--is-shallow-repository"])) === "true";
  return isShallow ? `This clone is shallow. ${FETCH_HINT}` : "Name a branch or commit with --base, or fetch it.";
}
