import { formatDuration } from "../config/setting-kinds.ts";
import { UserError } from "../errors.ts";
import { git, gitList } from "../git/git.ts";
import { logTail, runScript } from "../process/run-script.ts";
import { keyOf } from "../store/files.ts";
import { copyIncluded, includedVersions, listIncluded } from "./included.ts";
import { copyOrInstall } from "./masters.ts";
import { noteSetUp } from "./notes.ts";
import { areUntouched, forgetProducts, type Products, readProducts, recordProducts } from "./products.ts";
import { dependsOnInputsOnly, mayBeCopied, setupCommand, setupInputs } from "./recipe.ts";
import { removeUntracked } from "./reset.ts";
import { openSandbox, type Site } from "./sandbox.ts";
import { updateSubmodules } from "./submodules.ts";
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
  const keyFor = async (scope: Products["scope"]): Promise<string> => {
    const read = scope === "inputs" ? setupInputs(worktree, settings) : git(worktree, ["rev-parse", "HEAD^{tree}"]);
    return keyOf(command, settings.passEnv, includedVersions(workspace.root, included), await read);
  };

  const earlier = readProducts(worktree);
  const reusable = earlier && earlier.key === (await keyFor(earlier.scope)) && areUntouched(worktree, earlier);
  if (earlier && !reusable) {
    await removeUntracked(worktree);
    forgetProducts(worktree);
  }
  await updateSubmodules(workspace, worktree, signal);
  copyIncluded(workspace.root, worktree, included);

  let failure: SetupError | undefined;
  const install = async (): Promise<void> => {
    failure = await runSetup(site, worktree, command);
    if (failure) return;
    const untracked = await gitList(worktree, ["ls-files", "-z", "--others", "--directory"]);
    const paths = untracked.filter((path) => !included.includes(path));
    const scope = dependsOnInputsOnly(worktree, settings, paths) ? "inputs" : "tree";
    // Included files are copied afresh each time, so that none stays in a tree that a reader gets next.
    const holdsIncluded = paths.some((path) => included.some((file) => file.startsWith(path)));
    if (!holdsIncluded) recordProducts(worktree, { key: await keyFor(scope), scope, paths });
  };
  if (command && !reusable) {
    site.onSetUp?.();
    if (mayBeCopied(worktree, settings)) await copyOrInstall(site, worktree, await keyFor("inputs"), install);
    else await install();
  }
  if (failure && !onFailure) throw failure;
  if (failure) onFailure?.(failure);
  noteSetUp(worktree, [...included, ...(command ? await untrackedFiles(worktree) : [])]);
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
