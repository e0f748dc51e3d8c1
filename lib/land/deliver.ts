import { UserError } from "../errors.ts";
import { isAncestor } from "../git/refs.ts";
import type { Workspace } from "../store/workspace.ts";
import { listOf } from "../text.ts";
import type { Branch } from "../worktree/branch.ts";
import { readBase } from "./base.ts";
import { type Batch, type Built, buildBatch, type Entry, namesIn, type Workshop } from "./batch.ts";
import { signsCommits } from "./commit.ts";
import { findHooks } from "./hooks.ts";
import { dropIntent, noteIntent } from "./intent.ts";
import { type LandOptions, refusal } from "./landing.ts";
import { moveBase } from "./move.ts";
import { obstacleFinder } from "./obstacles.ts";
import { isPlain, unitsIn } from "./queue.ts";
import { collectPassengers, type Passenger } from "./tickets.ts";
import { applyToFiles, startFromFiles } from "./uncommitted.ts";

const MOST_REBUILDS = 10;

/**
 * Builds, checks and lands entries that share a base, again if the base moves meanwhile. Sets `landed` on their units.
 * The caller holds the landing lock.
 */
export async function deliver(
  workspace: Workspace,
  branch: string,
  own: Entry[],
  options: LandOptions,
): Promise<Batch> {
  const { signal, dryRun, uncommitted, onActivity } = options;
  let passengers: Passenger[] = [];
  for (let attempt = 0; attempt < MOST_REBUILDS; attempt++) {
    onActivity?.("landing");
    const [base, hooks, signs] = await Promise.all([
      readBase(workspace, branch),
      uncommitted ? [] : findHooks(workspace),
      signsCommits(workspace.root),
    ]);
    const start = uncommitted ? await startFromFiles(base) : { commit: base.tip, label: branch };
    const authorship = dryRun || uncommitted ? "throwaway" : signs ? "signed" : "unsigned";
    const findObstacle = obstacleFinder(base.checkout, start.commit, uncommitted ? [] : undefined);
    const site = { workspace, signal, marks: [], onActivity };
    const workshop: Workshop = { site, start, hooks, authorship, findObstacle };

    if (isPlain(own, options)) passengers.push(...collectPassengers(workspace, own));
    passengers = passengers.filter(({ isWaiting }) => isWaiting());
    const batch = await buildBatch(workshop, [...own, ...passengers.flatMap(({ entries }) => entries)]);
    if (options.allOrNothing && batch.refused.length > 0) return withoutAny(batch);
    const tip = batch.accepted.at(-1)?.commit;
    if (dryRun || !tip) return batch;

    signal.throwIfAborted();
    onActivity?.("landing");
    // A passenger that changes nothing is left to find that out.
    const line = batch.accepted.filter(
      (built) => built.commit !== built.parent || namesIn(own).includes(built.candidates[0].unit.name),
    );
    const isDone = uncommitted
      ? await applyToFiles(workspace, base, { from: start.commit, to: tip })
      : await commitToBase(workspace, base, line, passengers);
    if (isDone) return batch;
  }
  throw new UserError(`${branch} changed ${MOST_REBUILDS} times during the checks.`, "Land again when it is quieter.");
}

/** False if the batch has to be built again. */
async function commitToBase(
  workspace: Workspace,
  base: Branch,
  line: Built[],
  passengers: Passenger[],
): Promise<boolean> {
  const at = Date.now();
  const to = line.at(-1)?.commit ?? base.tip;
  // A unit that changes nothing on top of others has landed once they have.
  const landings = line.flatMap(({ candidates, commit }) =>
    candidates.map(({ unit, head }) => ({ unit, landed: { commit, head, at } })),
  );
  const isAboard = ({ entries }: Passenger): boolean => namesIn(entries).some((name) => namesIn(line).includes(name));
  for (const { unit, landed } of landings) noteIntent(workspace, unit, landed);

  let isMoved = false;
  try {
    if (passengers.some((passenger) => isAboard(passenger) && !passenger.isWaiting())) return false;
    isMoved = to === base.tip || (await moveBase(workspace, base, { kind: "land", to, units: namesIn(line) }));
  } finally {
    if (!isMoved && !(await isAncestor(workspace.root, to, `refs/heads/${base.branch}`))) {
      for (const unit of unitsIn(line)) dropIntent(workspace, unit);
    }
  }
  if (isMoved) for (const { unit, landed } of landings) unit.landed = landed;
  return isMoved;
}

function withoutAny({ accepted, refused }: Batch): Batch {
  const reason = `It lands only together with ${listOf(refused.map(({ unit }) => unit))}.`;
  const held = namesIn(accepted).map((name) => refusal(name, reason, refused[0]?.hint ?? ""));
  return { accepted: [], refused: [...refused, ...held] };
}
