import { hasChecks } from "../config/settings.ts";
import { commitReader } from "../git/repository.ts";
import { landUnits } from "../land/land.ts";
import { isRefusal } from "../land/landing.ts";
import { acquireLock } from "../process/lock.ts";
import { setHold } from "../store/clearance.ts";
import { forgetUnit, readUnit, requireUnit, unitLockPath } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { paragraphs } from "../text.ts";
import { headOf, retireUnit } from "../worktree/unit-worktree.ts";
import { OWNER_FILE } from "./ownership.ts";
import { realPathInside } from "./project-path.ts";
import { QUEUE_FILE } from "./queue.ts";
import type { Stage } from "./run-agent.ts";
import type { Claim } from "./transitions.ts";
import { findLogHeading } from "./work-log.ts";

/** Brings the commit that was checked and reviewed to the project. Returns a sentence on where the change is. */
export async function applyToProject(
  { workspace, settings, signal }: Stage,
  name: string,
  { commit, land }: { commit: string; land: boolean },
): Promise<string> {
  using lock = await acquireLock(unitLockPath(workspace, name), signal);
  if ((await headOf(workspace, requireUnit(workspace, name))) !== commit) {
    throw new Error(`${name} was changed by hand after its run, so nothing was applied. See: gaffer status ${name}`);
  }
  setHold(workspace, name, undefined);
  const options = { signal, holdsLocks: true, uncommitted: !land, unverified: !land && !hasChecks(settings) };
  const [landing] = await landUnits(workspace, [name], options);
  lock.release();
  if (!landing || isRefusal(landing)) throw new Error(`Nothing was applied. ${landing?.reason} ${landing?.hint}`);
  if (landing.commit) return paragraphs(`The change is commit ${landing.commit}.`, landing.warning);
  // The change has arrived, so a failure to tidy up must not report otherwise.
  await setAside(workspace, name).catch(() => {});
  return landing.status === "empty" ? "No file needed to change." : "The change is in the working tree, uncommitted.";
}

/** Keeps the unit's runs and a ref to its work, which it returns. `land --all` would otherwise commit the unit. */
export async function setAside(workspace: Workspace, name: string): Promise<string | undefined> {
  using _lock = await acquireLock(unitLockPath(workspace, name));
  const unit = readUnit(workspace, name);
  const ref = unit && (await retireUnit(workspace, unit));
  forgetUnit(workspace, name);
  return ref;
}

/** Whatever its scope, a change may not keep its own ending from being recorded. */
export function refuseOwnFiles(
  { queue: { root }, settings: { workLog } }: Claim,
  commit: string,
  paths: string[],
): void {
  const ours = paths.find((path) => path === QUEUE_FILE || path === OWNER_FILE);
  if (ours) throw new Error(`The worker changed ${ours}, which is the watcher's.`);
  const log = workLog && realPathInside(root, workLog.file);
  if (!log || !paths.includes(log)) return;
  const text = commitReader(root, commit)(log)?.replace(/\r\n?/g, "\n") ?? "";
  if (findLogHeading(text, workLog.heading) === "last") return;
  throw new Error(`After the worker's change, ${log} would no longer end with "## ${workLog.heading}".`);
}
