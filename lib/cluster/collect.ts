import { hasChecks } from "../config/settings.ts";
import { inspectCommit } from "../gate/run/inspect.ts";
import { sizeBeyond, storeBundle } from "../git/bundles.ts";
import { diffBetween } from "../git/commits.ts";
import { setRef } from "../git/refs.ts";
import type { Conclusion } from "../store/result.ts";
import type { Run } from "../store/run.ts";
import { saveSession } from "../store/sessions.ts";
import { type SentJob, saveUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { headOf, salvageRef } from "../worktree/unit-worktree.ts";
import type { Delivery, Parcel } from "./messages.ts";

/** Puts a worker's commit on the unit's branch. If that has moved meanwhile, keeps it apart and returns the outcome. */
export async function collectCommit(
  workspace: Workspace,
  run: Run,
  unit: Unit,
  job: SentJob,
  { delivery: { worker, conclusion }, bundle }: Parcel,
): Promise<Conclusion | undefined> {
  const { root } = workspace;
  const { commit } = conclusion;
  if (!commit || unit.profile.role !== "writer") return undefined;
  if (bundle) await storeBundle(root, bundle);
  // Measuring fails unless every object has arrived.
  const [head] = await Promise.all([headOf(workspace, unit), sizeBeyond(root, commit, [unit.baseCommit])]);
  const hasMoved = head !== job.head && head !== commit;
  const ref = hasMoved ? salvageRef(unit, commit) : `refs/heads/${unit.branch}`;
  await setRef(root, ref, commit);
  if (!hasMoved) return undefined;
  run.warn(`${unit.branch} moved while ${worker} worked on it, so that work is kept apart, as ${ref}.`);
  return { outcome: "ERROR", summary: "Its branch moved during the run.", hint: `gaffer continue ${unit.name}` };
}

/** Makes a worker's conversation and outcome the unit's own. It writes no receipt, so a landing checks again. */
export async function acceptDelivery(
  workspace: Workspace,
  run: Run,
  unit: Unit,
  { worker, conclusion, message, session }: Delivery,
): Promise<Conclusion> {
  const { root } = workspace;
  const commit = unit.profile.role === "writer" ? conclusion.commit : undefined;
  if (session) saveSession(workspace, unit.name, run.number, session);
  unit.message ??= message;
  saveUnit(workspace, unit);

  const doubt = conclusion.outcome === "VERIFIED" && (await reasonToDoubt(root, unit, { ...conclusion, commit }));
  if (doubt) {
    const hint = `Look into that machine, and check the work here: gaffer continue ${unit.name} --local`;
    return { outcome: "INCONCLUSIVE", summary: `${worker} reported a pass that cannot be. ${doubt}`, hint, commit };
  }
  const summary = conclusion.outcome === "ERROR" ? `On ${worker}: ${conclusion.summary}` : conclusion.summary;
  return { ...conclusion, summary, commit };
}

/** A landing runs the checks again, but takes a VERIFIED unit's word for the rest. */
async function reasonToDoubt(root: string, unit: Unit, { commit, gate }: Conclusion): Promise<string | undefined> {
  if (!commit || !hasChecks(unit.settings) || gate?.verdict !== "pass") return "No commit passed a gate.";
  return inspectCommit(root, unit, commit, await diffBetween(root, unit.baseCommit, commit))?.reason;
}
