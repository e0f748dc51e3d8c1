import { formatDuration } from "../config/setting-kinds.ts";
import { UserError } from "../errors.ts";
import { git, gitList } from "../git/git.ts";
import { logTail, runScript } from "../process/run-script.ts";
import { keyOf } from "../store/files.ts";
import { copyIncluded, includedVersions, listIncluded } from "./included.ts";
import { copyOrInstall, isWorthCopying } from "./masters.ts";
import { noteSetUp } from "./notes.ts";
import { areUntouched, forgetProducts, isCurrent, type Products, readProducts, recordProducts } from "./products.ts";
import { setupCommand } from "./recipe.ts";
import { removeUntracked } from "./reset.ts";
import { openSandbox, type Site } from "./sandbox.ts";
import { followFromInputs, setupInputs } from "./set-up-inputs.ts";
import { submodulesHoldUntracked, updateSubmodules } from "./submodules.ts";
import { alteredFiles, untrackedFiles } from "./work.ts";

/** The set-up command failed on this tree, which may be the tree's fault. */
export class SetupError extends UserError {}

/**
 * The one recipe for worker, baseline and landing trees: submodules, included files, then the set-up command.
 * With `onFailure`, a command that fails leaves the worktree as good as it got.
 */
export async function setUpWorktree(
  site: Site,
  worktree: string,
  onFailure?: (error: SetupError) => void,
): Promise<void> {
  const { workspace, settings, signal } = site;
  const command = setupCommand(worktree, settings);
  const included = await listIncluded(workspace.root);
  const inputs = command ? await setupInputs(worktree, settings) : undefined;
  const keyFor = async (scope: Products["scope"]): Promise<string> => {
    const read = scope === "inputs" ? inputs : await git(worktree, ["rev-parse", "HEAD^{tree}"]);
    return keyOf(command, setUpConditions(site, included), read);
  };

  const earlier = readProducts(worktree);
  const reusable =
    earlier && isCurrent(earlier) && earlier.key === (await keyFor(earlier.scope)) && areUntouched(worktree, earlier);
  if (earlier && !reusable) {
    await removeUntracked(worktree);
    forgetProducts(worktree);
  }
  await updateSubmodules(workspace, worktree, signal);
  copyIncluded(workspace.root, worktree, included);

  let failure: SetupError | undefined;
  const install = async (): Promise<void> => {
    const asCopied = includedVersions(worktree, included);
    failure = await runSetup(site, worktree, command);
    const paths = failure ? undefined : await keepableProducts(worktree, included, asCopied);
    if (!paths) return;
    const scope = inputs && followFromInputs(paths, settings) ? "inputs" : "tree";
    recordProducts(worktree, { key: await keyFor(scope), scope, paths });
  };
  if (command && !reusable) {
    site.onSetUp?.();
    if (inputs && isWorthCopying(command)) await copyOrInstall(site, worktree, await keyFor("inputs"), install);
    else await install();
  }
  if (failure && !onFailure) throw failure;
  if (failure) onFailure?.(failure);
  noteSetUp(worktree, [...included, ...(command ? await untrackedFiles(worktree) : [])]);
}

/** All that decides a set-up's result besides the tree. */
export function setUpConditions({ workspace, settings }: Site, included: string[]): unknown[] {
  const passed = settings.passEnv.toSorted().map((name) => [name, process.env[name]]);
  return [settings.setup, settings.setupInputs.toSorted(), passed, includedVersions(workspace.root, included)];
}

/**
 * What the set-up made, unless some of it would be lost: submodules are cleaned each time, and included files are
 * copied afresh, so that none stays in a tree that a reader gets next.
 */
async function keepableProducts(
  worktree: string,
  included: string[],
  asCopied: string[],
): Promise<string[] | undefined> {
  const untracked = await gitList(worktree, ["ls-files", "-z", "--others", "--directory"]);
  const paths = untracked.filter((path) => !included.includes(path));
  const holdsIncluded = paths.some((path) => included.some((file) => file.startsWith(path)));
  const changedIncluded = !Bun.deepEquals(asCopied, includedVersions(worktree, included));
  return holdsIncluded || changedIncluded || (await submodulesHoldUntracked(worktree)) ? undefined : paths;
}

async function runSetup(site: Site, worktree: string, command: string): Promise<SetupError | undefined> {
  const logPath = `${worktree}.setup.log`;
  const timeoutMs = site.settings.checkTimeout;
  await using sandbox = await openSandbox(site, worktree);
  // Husky's install would rewrite the configuration that all worktrees share.
  const shell = { ...sandbox, env: { ...sandbox.env, HUSKY: "0" } };
  const { exit, timedOut } = await runScript(command, shell, { logPath, timeoutMs, signal: site.signal });
  if (exit !== 0) {
    const how = timedOut ? `ran longer than ${formatDuration(timeoutMs)}` : `failed with exit ${exit}`;
    const message = `The set-up \`${command}\` ${how}: ${(await logTail(logPath, 1500)).trim() || "no output"}`;
    return new SetupError(message, "Mend it or give another with --setup. If it needs a credential, use --pass-env.");
  }
  const altered = await alteredFiles(worktree);
  if (altered.length > 0) {
    const message = `The set-up \`${command}\` changed tracked files: ${altered.slice(0, 5).join(", ")}.`;
    return new SetupError(message, "Commit what it writes, or use a frozen install.");
  }
  return undefined;
}
