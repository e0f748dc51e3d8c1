import { readTaskRecord } from "../store/jobs.ts";
import { readUnit, requireUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";

/** The names, each after the units that it is stacked on and that have yet to land. */
export function withParents(workspace: Workspace, names: string[]): string[] {
  const seen = new Set<string>();
  const visit = (unit: Unit): string[] => {
    if (seen.has(unit.name)) return [];
    seen.add(unit.name);
    return [...pendingParents(workspace, unit).flatMap(visit), unit.name];
  };
  return names.map((name) => requireUnit(workspace, name)).flatMap(visit);
}

function pendingParents(workspace: Workspace, child: Unit): Unit[] {
  const read = (names: string[] = []): Unit[] => names.flatMap((name) => readUnit(workspace, name) ?? []);
  // A parent that was cleaned away is gone for good, even if a later unit has its name.
  const own = read(child.parents).filter(({ createdAt }) => createdAt <= child.createdAt);
  // A job may have put its task after another since the unit was made.
  const inJob = read(readTaskRecord(workspace, child.name)?.landing.parents);
  return child.landed ? [] : [...own, ...inJob].filter(({ landed, profile }) => !landed && profile.role === "writer");
}
