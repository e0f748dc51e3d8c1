import { UserError } from "../errors.ts";
import { git } from "../git/git.ts";
import { branchTip, setRef } from "../git/refs.ts";
import { lockUnlessLive } from "../store/unit-lock.ts";
import { readUnit, saveUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import type { Branch } from "../worktree/branch.ts";
import { readBase } from "./base.ts";
import { catchUp, dropIntent, finishLanded, noteIntent } from "./intent.ts";
import { lastLanding, lockLanding, type Move } from "./journal.ts";
import { moveBase } from "./move.ts";
import { obstacleFinder } from "./obstacles.ts";

export interface Undoing {
  branch: string;
  /** Where the branch is again. */
  commit: string;
  units: string[];
}

/** Takes back the last landing, whole: the trees between its commits were never checked. Its units can land again. */
export async function undoLanding(workspace: Workspace, signal: AbortSignal, dryRun = false): Promise<Undoing> {
  const landing = await readLastLanding(workspace, signal);
  const owner = { ...workspace, work: landing.work };
  const { branch, from, units: names } = landing;

  // Units are always locked before the queue.
  using locks = new DisposableStack();
  for (const name of names.toSorted()) {
    if (!locks.use(await lockUnlessLive(owner, name, signal))) throw unsafe(landing, `${name} is running`);
  }
  locks.use(await lockLanding(workspace, signal));
  const base = await readBase(workspace, branch);
  await checkSafety(workspace, landing, base);
  const units = await Promise.all(names.map((name) => landedUnit(owner, landing, name)));
  if (dryRun) return { branch, commit: from, units: names };

  try {
    for (const unit of units) await restore(owner, unit);
    const isMoved = await moveBase(workspace, base, { kind: "undo", to: from, units: names });
    if (!isMoved) throw new UserError(`${branch} or its checkout changed meanwhile.`, "Run the command again.");
  } catch (error) {
    for (const unit of units) {
      await catchUp(owner, unit);
      if (unit.landed) await finishLanded(owner, unit);
    }
    throw error;
  }
  for (const unit of units) dropIntent(owner, unit);
  return { branch, commit: from, units: names };
}

async function readLastLanding(workspace: Workspace, signal: AbortSignal): Promise<Move> {
  using _lock = await lockLanding(workspace, signal);
  const landing = lastLanding(workspace);
  if (landing) return landing;
  throw new UserError("There is no landing to undo.", "Only the last one can be undone. For others use git revert.");
}

async function checkSafety({ root }: Workspace, landing: Move, base: Branch): Promise<void> {
  const { branch, from, to } = landing;
  if (base.tip !== to) throw unsafe(landing, `${branch} has moved since`);
  const count = (...limits: string[]): Promise<string> => git(root, ["rev-list", "--count", to, `^${from}`, ...limits]);
  if ((await count()) !== (await count("--not", "--remotes"))) throw unsafe(landing, "it has been pushed");
  const obstacle = await obstacleFinder(base.checkout, to)(from);
  if (obstacle) throw obstacle;
}

async function landedUnit(workspace: Workspace, landing: Move, name: string): Promise<Unit> {
  const unit = readUnit(workspace, name);
  if (unit) await catchUp(workspace, unit);
  if (!unit?.landed) throw unsafe(landing, `${name} has been cleaned away or continued`);
  const tip = await branchTip(workspace.root, unit.branch);
  if (tip && tip !== unit.landed.head) throw unsafe(landing, `the branch ${unit.branch} now holds other work`);
  return unit;
}

/** The intent keeps the unit landed until the base has moved back, should we be killed before that. */
async function restore(workspace: Workspace, unit: Unit): Promise<void> {
  if (!unit.landed) return;
  noteIntent(workspace, unit, unit.landed);
  await setRef(workspace.root, `refs/heads/${unit.branch}`, unit.landed.head);
  unit.landed = undefined;
  saveUnit(workspace, unit);
}

function unsafe({ from, to }: Move, why: string): UserError {
  const hint = `Revert it instead: git revert ${from.slice(0, 12)}..${to.slice(0, 12)}`;
  return new UserError(`The last landing cannot be undone: ${why}.`, hint);
}
