import { unownedPaths } from "../config/ownership.ts";
import type { Settings } from "../config/setting-table.ts";
import { hasChecks, loadSettings, settingsFromVariables } from "../config/settings.ts";
import { UserError } from "../errors.ts";
import { unresolvedConflicts } from "../gate/run/inspect.ts";
import { changedFiles, touchedPaths } from "../git/commits.ts";
import { isExcused, landingObstacle } from "../store/clearance.ts";
import { runFiles, verifiedCommit } from "../store/run-files.ts";
import { readResult } from "../store/run-status.ts";
import type { Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { listOf } from "../text.ts";
import { currentWork, headOf, worktreeOf } from "../worktree/unit-worktree.ts";
import type { LandOptions } from "./landing.ts";

/** A unit that may land, if its change applies and its checks pass. */
export interface Candidate {
  unit: Unit;
  /** The tip of its branch. */
  head: string;
  /** With every check that it has to pass. */
  settings: Settings;
  standing: "verified" | "unverified" | "waived";
}

type Checks = Pick<Settings, "verify" | "mustPass">;

/** What one call of `land` asks of every unit. */
export interface Terms {
  /** Given for this landing, so never waived. */
  demanded: Checks;
  /** `demanded`, and those of the variables and settings files. */
  checks: Checks;
  /** Whether a flag or a variable gave a check, which can stand in for a unit's missing verdict. */
  vouches: boolean;
  unverified: boolean;
  overrides: Partial<Settings>;
}

export function readTerms(root: string, { overrides = {}, extraChecks = {}, unverified = false }: LandOptions): Terms {
  const variable = process.env.VERIFY_CMD?.trim();
  const given = { ...(variable && { verify: [variable] }), ...overrides };
  const demanded = unionOfChecks([given, extraChecks]);
  const vouches = hasChecks(unionOfChecks([demanded, settingsFromVariables(process.env)]));
  return { demanded, checks: unionOfChecks([loadSettings(root, given), demanded]), vouches, unverified, overrides };
}

export function unionOfChecks(sources: Partial<Checks>[]): Checks {
  const all = (kind: keyof Checks): string[] => [...new Set(sources.flatMap((source) => source[kind] ?? []))];
  return { verify: all("verify"), mustPass: all("mustPass") };
}

/** Throws if the unit may not land as it is. The caller holds its lock. */
export async function admitUnit(workspace: Workspace, unit: Unit, terms: Terms): Promise<Candidate> {
  const { name } = unit;
  const [head, work] = await Promise.all([headOf(workspace, unit), currentWork(workspace, unit)]);
  if (work !== head) {
    const reason = `Its worktree, ${worktreeOf(workspace, unit)}, holds work that is not on its branch.`;
    throw new UserError(reason, `Have it committed and checked: gaffer continue ${name}`);
  }
  const obstacle = landingObstacle(workspace, unit, head, terms.unverified);
  if (obstacle) throw obstacle;
  const isWaived = terms.unverified || isExcused(workspace, name, head);
  const standing = verifiedCommit(workspace, name) === head ? "verified" : isWaived ? "waived" : "unverified";
  if (standing === "unverified" && !terms.vouches) throw notVerified(workspace, unit);
  if (standing !== "verified") await refuseFlaws(workspace.root, unit, head, standing);

  const own = [...unit.settings.verify, ...unit.settings.mustPass];
  const notOwn = (commands: string[]): string[] => commands.filter((command) => !own.includes(command));
  const checks =
    standing === "waived"
      ? [terms.demanded, { verify: notOwn(terms.checks.verify), mustPass: notOwn(terms.checks.mustPass) }]
      : [unit.settings, terms.checks];
  return { unit, head, standing, settings: { ...unit.settings, ...terms.overrides, ...unionOfChecks(checks) } };
}

/** What a run holds against a commit besides its checks. */
async function refuseFlaws(root: string, unit: Unit, head: string, standing: Candidate["standing"]): Promise<void> {
  const hint = `gaffer continue ${unit.name}`;
  const unresolved = unresolvedConflicts(root, unit, head);
  if (unresolved.length > 0) throw new UserError(`It still has conflict markers in ${listOf(unresolved)}.`, hint);
  if (standing === "waived") return;
  const strays = unownedPaths(unit.settings.own, touchedPaths(await changedFiles(root, unit.baseCommit, head)));
  if (strays.length > 0) throw new UserError(`It changes files that it does not own: ${listOf(strays)}.`, hint);
}

function notVerified(workspace: Workspace, { name, settings }: Unit): UserError {
  const outcome = readResult(runFiles(workspace, name))?.outcome;
  const reason =
    outcome === "VERIFIED"
      ? "Its branch has changed since it was VERIFIED."
      : `It is not VERIFIED${outcome ? `: its run ended ${outcome}` : ""}.`;
  const remedy = hasChecks(settings) ? `gaffer continue ${name}` : `gaffer land ${name} --verify CMD`;
  return new UserError(reason, `Run ${remedy}, or land it as it is with --unverified.`);
}
