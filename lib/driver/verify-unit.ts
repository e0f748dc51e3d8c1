import type { Settings } from "../config/setting-table.ts";
import { hasChecks } from "../config/settings.ts";
import { UserError } from "../errors.ts";
import type { RunResult } from "../store/result.ts";
import { lockUnlessLive } from "../store/unit-lock.ts";
import { requireUnit, saveUnit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { performOrders, type RunOptions, stillRunning, withRun } from "./run-unit.ts";

/** A run without a worker: the unit's work as it stands goes through the gate. Checks given here join its own. */
export async function verifyUnit(
  workspace: Workspace,
  name: string,
  given: Partial<Settings>,
  options: RunOptions = {},
): Promise<RunResult> {
  using lock = await lockUnlessLive(workspace, name, options.signal);
  if (!lock) throw stillRunning(name);
  const unit = requireUnit(workspace, name);
  if (unit.landed) {
    const { commit } = unit.landed;
    throw new UserError(`${name} has landed.`, `Check its commit: gaffer verify ${commit} --base ${commit}~1`);
  }
  if (unit.profile.role !== "writer") throw new UserError(`${name} only reads.`, "Name a unit that changes files.");
  if (given.base) throw new UserError("A unit has its own base.", `Move it with: gaffer continue ${name} --rebase`);

  const joined = (kind: "verify" | "mustPass"): string[] => [
    ...new Set([...unit.settings[kind], ...(given[kind] ?? [])]),
  ];
  unit.settings = { ...unit.settings, ...given, verify: joined("verify"), mustPass: joined("mustPass") };
  if (!hasChecks(unit.settings))
    throw new UserError(`${name} has no checks.`, `Give one: gaffer verify ${name} --verify CMD`);
  saveUnit(workspace, unit);
  return await withRun(workspace, name, lock, options, (run) =>
    performOrders(workspace, run, unit, { checkOnly: true }, options),
  );
}
