import { hostname } from "node:os";
import { join } from "node:path";
import { objectIdSchema } from "../config/schemas.ts";
import { MEGABYTE } from "../config/text-file.ts";
import { UserError } from "../errors.ts";
import { commonCommits, createBundle, sizeBeyond } from "../git/bundles.ts";
import { localIgnoreRules } from "../git/exclude.ts";
import { git } from "../git/git.ts";
import { setRef } from "../git/refs.ts";
import { acquireLock } from "../process/lock.ts";
import { keyOf, readIfPresent } from "../store/files.ts";
import { repositoryLockPath, type Workspace } from "../store/workspace.ts";
import { LARGEST_PARCEL_BYTES, type Order, readMessage } from "./messages.ts";
import { KEEP_SECONDS, KEYS, type Server, transact } from "./server.ts";

type Project = Order["project"];

/** Leaving older commits out of the reckoning can only make a bundle larger. */
const MOST_TIPS = 100;
/** git bundles only what a ref names. */
const SENT_REF = "refs/gaffer/sent";

/** This clone, as the server and the workers know it. A change in what its bundles leave out makes it another. */
export async function describeProject(workspace: Workspace, gitRemote?: string): Promise<Project> {
  const { root, gitDir } = workspace;
  const ignoreRules = await localIgnoreRules(workspace);
  const shallow = (readIfPresent(join(gitDir, "shallow")) ?? "").split("\n").filter(Boolean);
  return { id: keyOf(hostname(), gitDir, shallow, gitRemote), root, shallow, gitRemote, ignoreRules };
}

/** Puts on the server whatever it lacks of the commits, as one bundle for each. */
export async function sendCode(
  server: Server,
  workspace: Workspace,
  project: Project,
  commits: string[],
  signal: AbortSignal,
): Promise<void> {
  const { root } = workspace;
  const [tipsKey, bundlesKey] = [KEYS.tips(project.id), KEYS.bundles(project.id)];
  const keep = [tipsKey, bundlesKey].map((key) => ["expire", key, KEEP_SECONDS]);
  using _lock = await acquireLock(repositoryLockPath(workspace, "bundles"), signal);
  await transact(server, keep);
  const tips = readMessage(
    objectIdSchema.array(),
    await server.redis.lrange(tipsKey, -MOST_TIPS, -1),
    "list of bundles",
  );

  /** With no bytes, workers fetch the commit from the git remote. */
  const add = async (tip: string, bundle: Buffer | ""): Promise<void> => {
    await transact(server, [["hsetnx", bundlesKey, tip, bundle], ["rpush", tipsKey, tip], ...keep]);
    tips.push(tip);
  };
  for (const commit of commits) {
    if (tips.includes(commit)) continue;
    const { gitRemote } = project;
    // Measuring a whole history is slow, and of no use if the remote has most of it.
    let size = gitRemote && tips.length === 0 ? Infinity : await sizeBeyond(root, commit, tips);
    if (gitRemote && size > LARGEST_PARCEL_BYTES) {
      for (const common of await commonCommits(root, gitRemote, commit, signal)) await add(common, "");
      size = await sizeBeyond(root, commit, tips);
    }
    if (size > LARGEST_PARCEL_BYTES) throw tooLarge(size, gitRemote);
    if (size === 0) continue;
    await setRef(root, SENT_REF, commit);
    await add(commit, await createBundle(root, SENT_REF, tips));
  }
}

/** `remote` is a URL, or the name of one of the repository's remotes. */
export async function remoteUrl(root: string, remote: string): Promise<string> {
  const url = await git(root, ["ls-remote", "--get-url", "--", remote]);
  const parsed = URL.parse(url);
  if (!parsed?.password && !(parsed?.username && parsed.protocol.startsWith("http"))) return url;
  throw new UserError(
    "The URL of --git-remote holds a credential, and credentials do not travel.",
    "Give the URL without it. Each worker fetches with its own git credentials.",
  );
}

function tooLarge(bytes: number, gitRemote?: string): UserError {
  const [size, limit] = [bytes, LARGEST_PARCEL_BYTES].map((count) => `${Math.ceil(count / MEGABYTE)} MB`);
  return new UserError(
    `The workers lack ${size} of this repository, and at most ${limit} goes through a queue at once.`,
    gitRemote ? `Push more of it to ${gitRemote}.` : "Name where they can fetch it, with --git-remote URL.",
  );
}
