import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { piAgentFolder, piCredentialFiles } from "../config/pi-settings.ts";
import type { Settings } from "../config/setting-table.ts";
import { userSettingsPath } from "../config/settings.ts";
import { linkedWorktrees, ownGitDir } from "../git/repository.ts";
import { type AccessRule, confinementPrefix, findConfiner } from "../process/confinement.ts";
import { openLifeline } from "../process/lifeline.ts";
import { type Lock, tryLock } from "../process/lock.ts";
import { machineFolder, programsFolder } from "../process/machine.ts";
import { endMarked, type Mark, markVariables, newMark } from "../process/marks.ts";
import { removeTree } from "../process/remove-tree.ts";
import type { Shell } from "../process/run-script.ts";
import { stateFolder, type Workspace } from "../store/workspace.ts";
import { shellEnvironment } from "./environment.ts";

/** What everything that runs in a worktree needs to know. */
export interface Site {
  workspace: Workspace;
  settings: Settings;
  signal: AbortSignal;
  /** Put on every process, so that the run's leftovers can be found. */
  marks: Mark[];
  /** Told when a worktree starts on its set-up command. */
  onSetUp?(): void;
}

/** A shell with its own ports and temp folder, and no credentials. Disposing ends all that it started. */
export interface Sandbox extends Shell, AsyncDisposable {
  temp: string;
  /** The part of `env` that pi needs as well. */
  ownVariables: Record<string, string>;
}

const FIRST_PORT = 20_000;
const PORTS_EACH = 20;

export async function openSandbox({ workspace, settings, marks }: Site, worktree: string): Promise<Sandbox> {
  const confiner = settings.unconfined ? undefined : await findConfiner();
  const confinement = confiner ? confinementPrefix(confiner, accessRules(workspace, worktree)) : [];
  const inherited = shellEnvironment(workspace.root, worktree, settings.passEnv);

  await using resources = new AsyncDisposableStack();
  const { slot, lock } = takeSlot();
  resources.use(lock);
  const temp = join(machineFolder(), `tmp-${slot}`);
  await removeTree(temp);
  mkdirSync(temp);
  resources.defer(() => removeTree(temp));
  const mark = newMark();
  resources.defer(() => endMarked(mark));
  const lifeline = resources.use(await openLifeline(`${temp}.lifeline`));

  const ownVariables = { TMPDIR: temp, ...markVariables(mark, ...marks) };
  const port = FIRST_PORT + slot * PORTS_EACH;
  const kept = resources.move();
  return {
    cwd: worktree,
    env: { ...inherited, ...ownVariables, PORT: String(port), PORT_LAST: String(port + PORTS_EACH - 1) },
    prefix: [...lifeline.prefix, ...confinement],
    temp,
    ownVariables,
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  };
}

function takeSlot(): { slot: number; lock: Lock } {
  const folder = machineFolder();
  for (let slot = 0; ; slot++) {
    const lock = tryLock(join(folder, `ports-${slot}`));
    if (lock) return { slot, lock };
  }
}

/** Names what is off limits rather than what is allowed, so that every toolchain's caches stay writable. */
function accessRules(workspace: Workspace, worktree: string): AccessRule[] {
  const { root, gitDir, work } = workspace;
  const userConfig = dirname(dirname(userSettingsPath()));
  const usersWorktrees = linkedWorktrees(workspace).filter((path) => !path.startsWith(`${workspace.home}/`));
  const configuration = [
    join(homedir(), ".gitconfig"),
    join(userConfig, "git"),
    join(userConfig, "gaffer"),
    piAgentFolder(),
  ];
  // A `PI_WORK` of /tmp must not take the temp folder with it.
  const runFiles = existsSync(work) && !`${machineFolder()}/`.startsWith(`${work}/`) ? [work] : [];
  const readOnly = [root, gitDir, ...usersWorktrees, stateFolder(), ...runFiles, ...configuration];
  // New objects let the worker commit; with HEAD detached it needs no shared ref.
  const writable = [worktree, ownGitDir(worktree), join(gitDir, "objects"), join(gitDir, "lfs"), machineFolder()];
  return [
    ...readOnly.map((path): AccessRule => ["read", path]),
    ...writable.map((path): AccessRule => ["write", path]),
    ["read", join(gitDir, "objects", "pack")],
    ["read", join(worktree, ".git")],
    ["read", programsFolder()],
    ...piCredentialFiles().map((path): AccessRule => ["hide", path]),
  ];
}
