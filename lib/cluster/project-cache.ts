import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { objectIdSchema } from "../config/schemas.ts";
import { UserError } from "../errors.ts";
import { fetchCommit, storeBundle } from "../git/bundles.ts";
import { git, tryGit } from "../git/git.ts";
import { setRef } from "../git/refs.ts";
import { acquireLock, tryLock } from "../process/lock.ts";
import { replaceFile } from "../store/files.ts";
import { listUnits } from "../store/units.ts";
import { repositoryLockPath, stateFolder, type Workspace } from "../store/workspace.ts";
import { lockRegistry } from "../worktree/pool.ts";
import { takeWorktree } from "../worktree/unit-worktree.ts";
import { type Order, readMessage } from "./messages.ts";
import { KEYS, type Server } from "./server.ts";

/** A place for one attempt. Its repository, worktrees and baselines are shared with the project's other attempts. */
export interface Slot extends AsyncDisposable {
  workspace: Workspace;
  branch: string;
}

/** Each names a commit whose bundle is stored in full. */
const RECEIVED = "refs/gaffer/received";

/** Slots are numbered and used again, so what a killed worker left is cleared by the next. */
export async function takeSlot({ project, head }: Order): Promise<Slot> {
  const folder = join(stateFolder(), "queue", project.id);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const home = realpathSync(folder);
  const root = join(home, "repository");
  for (let number = 1; ; number++) {
    const workspace = { root, gitDir: join(root, ".git"), home, work: join(home, "desks", String(number)) };
    const lock = tryLock(repositoryLockPath(workspace, `desk-${number}`));
    if (!lock) continue;
    try {
      if (!existsSync(root)) await createRepository(workspace, project.shallow, head);
      replaceFile(join(workspace.gitDir, "info", "exclude"), project.ignoreRules);
      await clear(workspace);
    } catch (error) {
      lock.release();
      throw error;
    }
    const branch = `desk/pi-${number}`;
    return { workspace, branch, [Symbol.asyncDispose]: () => clear(workspace).finally(lock.release) };
  }
}

/** Stores those of the project's bundles that this machine lacks. */
export async function receiveCode(
  { redis }: Server,
  workspace: Workspace,
  { project }: Order,
  signal: AbortSignal,
): Promise<void> {
  const { root } = workspace;
  using _lock = await acquireLock(repositoryLockPath(workspace, "bundles"), signal);
  const [listed, refs] = await Promise.all([
    redis.lrange(KEYS.tips(project.id), 0, -1),
    git(root, ["for-each-ref", "--format=%(objectname)", RECEIVED]),
  ]);
  const tips = new Set(readMessage(objectIdSchema.array(), listed, "list of bundles"));
  for (const tip of tips.difference(new Set(refs.split("\n")))) {
    signal.throwIfAborted();
    const bundle = await redis.hgetBuffer(KEYS.bundles(project.id), tip);
    if (bundle?.length) {
      await storeBundle(root, bundle);
    } else if (bundle && project.gitRemote) {
      using _registry = await lockRegistry(workspace);
      await fetchCommit(root, project.gitRemote, tip, signal);
    } else {
      throw new UserError("The queue has lost some of the code.", "Set the server's maxmemory-policy to noeviction.");
    }
    await setRef(root, `${RECEIVED}/${tip}`, tip);
  }
}

/** Lets git pack the repository, if it thinks that due. */
export async function packIfDue({ root }: Workspace): Promise<void> {
  await tryGit(root, ["-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"]);
}

/** Not bare, since a run looks at its primary checkout. That stays empty. */
async function createRepository(workspace: Workspace, shallow: string[], anyCommit: string): Promise<void> {
  const { home, root } = workspace;
  using _lock = await acquireLock(repositoryLockPath(workspace, "bundles"));
  if (existsSync(root)) return;
  const draft = `${root}.new`;
  rmSync(draft, { recursive: true, force: true });
  await git(home, ["init", "--quiet", `--object-format=${anyCommit.length === 40 ? "sha1" : "sha256"}`, draft]);
  // Home decides what is ignored. This machine's own rules would drop work.
  await git(draft, ["config", "core.excludesFile", "/dev/null"]);
  if (shallow.length > 0) writeFileSync(join(draft, ".git", "shallow"), `${shallow.join("\n")}\n`);
  renameSync(draft, root);
}

async function clear(workspace: Workspace): Promise<void> {
  for (const unit of listUnits(workspace)) await takeWorktree(workspace, unit);
  rmSync(workspace.work, { recursive: true, force: true });
}
