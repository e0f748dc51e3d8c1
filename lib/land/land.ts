import pLimit from "p-limit";
import { UserError } from "../errors.ts";
import { lockUnlessLive } from "../store/unit-lock.ts";
import { requireUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { listOf } from "../text.ts";
import { type Batch, type Entry, namesIn, refuse, refusedParent } from "./batch.ts";
import { admitUnit, type Candidate, readTerms, type Terms } from "./candidate.ts";
import { deliver } from "./deliver.ts";
import { catchUp, finishLanded } from "./intent.ts";
import { recoverJournal } from "./journal.ts";
import {
  type AcceptedLanding,
  isRefusal,
  type Landing,
  type LandOptions,
  type RefusedLanding,
  refusal,
  refusalFor,
} from "./landing.ts";
import { commitMessage } from "./message.ts";
import { pruneIfDue } from "./prune.ts";
import { awaitTurn, unitsIn } from "./queue.ts";
import { withParents } from "./stack.ts";

const UNITS_AT_ONCE = 8;

/** The one way to move a base. Returns a landing for each unit and for each that it is stacked on, parents first. */
export async function landUnits(workspace: Workspace, names: string[], options: LandOptions): Promise<Landing[]> {
  if ((options.subject || options.body) && new Set(names).size > 1 && !options.squash) {
    throw new UserError("One message cannot serve several commits.", "Land one unit at a time, or add --squash.");
  }
  const terms = readTerms(workspace.root, options);
  const order = withParents(workspace, names);
  const landings = new Map<string, Landing>();

  // Always in the same order, so that two landings never wait for each other.
  options.signal.throwIfAborted();
  using locks = new DisposableStack();
  for (const name of order.toSorted()) {
    if (options.holdsLocks && names.includes(name)) continue;
    if (locks.use(await lockUnlessLive(workspace, name, options.signal))) continue;
    landings.set(name, refusal(name, "It is still running.", `Wait for it: gaffer monitor ${name}`));
  }

  const units = order.filter((name) => !landings.has(name)).map((name) => requireUnit(workspace, name));
  const inspected = await pLimit(UNITS_AT_ONCE).map(units, (unit) => inspect(workspace, unit, terms));
  for (const answer of inspected) if ("status" in answer) landings.set(answer.unit, answer);
  const candidates = inspected.filter((answer) => "head" in answer);
  for (const batch of splitIntoBatches(candidates, options)) {
    const refused = new Map([...landings.values()].filter(isRefusal).map((landing) => [landing.unit, landing]));
    const entries = entriesOf(batch, names, options).filter((entry) => {
      const obstacle = refusedParent(entry, refused) ?? refusedCompanion(refused, options);
      if (obstacle) refuse(refused, entry, obstacle);
      return !obstacle;
    });
    const answers = [...refused.values(), ...(await landEntries(workspace, entries, options))];
    for (const landing of answers) landings.set(landing.unit, landing);
  }

  const toFinish = units.filter(({ landed }) => landed && !options.dryRun);
  await pLimit(UNITS_AT_ONCE).map(toFinish, async (unit) => {
    const warning = await finishLanded(workspace, unit);
    if (warning) Object.assign(landings.get(unit.name) ?? {}, { warning });
  });
  if (!options.dryRun) await pruneIfDue(workspace);
  return order.flatMap((name) => landings.get(name) ?? []);
}

async function inspect(workspace: Workspace, unit: Unit, terms: Terms): Promise<Candidate | Landing> {
  if (unit.profile.role !== "writer") return { unit: unit.name, status: "empty" };
  await catchUp(workspace, unit);
  if (unit.landed) return { unit: unit.name, status: "already-landed", commit: unit.landed.commit };
  return admitUnit(workspace, unit, terms).catch((error) => refusalFor(unit.name, error));
}

/** One for each base. Waived units go apart from the rest, who would be blamed for their failures. */
function splitIntoBatches(candidates: Candidate[], { squash, allOrNothing, dryRun }: LandOptions): Candidate[][] {
  const byBase = Map.groupBy(candidates, ({ unit }) => unit.base);
  const isOneWhole = squash || allOrNothing;
  if (isOneWhole && byBase.size > 1) {
    throw new UserError(`These units land on different branches: ${listOf([...byBase.keys()])}.`, "Land them apart.");
  }
  // In a dry run a later batch could not build on an earlier one.
  return isOneWhole || dryRun ? [...byBase.values()] : [...byBase.values()].flatMap(splitAtWaivers);
}

function splitAtWaivers(candidates: Candidate[]): Candidate[][] {
  const isWaived = (candidate?: Candidate): boolean => candidate?.standing === "waived";
  const end = candidates.findIndex((candidate) => isWaived(candidate) !== isWaived(candidates[0]));
  return end < 0 ? [candidates] : [candidates.slice(0, end), ...splitAtWaivers(candidates.slice(end))];
}

function entriesOf(batch: Candidate[], names: string[], options: LandOptions): Entry[] {
  return (options.squash ? [batch] : batch.map((candidate) => [candidate])).map((candidates) => {
    const units = candidates.map(({ unit }) => unit);
    const isNamed = units.some(({ name }) => names.includes(name));
    return { candidates: candidates as Entry["candidates"], message: commitMessage(units, isNamed ? options : {}) };
  });
}

function refusedCompanion(refused: Map<string, RefusedLanding>, options: LandOptions): RefusedLanding | undefined {
  const [first] = options.allOrNothing || options.squash ? refused.values() : [];
  return first && refusal(first.unit, `It lands only together with ${first.unit}.`, first.hint);
}

/** Waits for a turn, and lands those entries that no other process has taken along by then. */
async function landEntries(workspace: Workspace, entries: Entry[], options: LandOptions): Promise<Landing[]> {
  const [first] = unitsIn(entries);
  if (!first) return [];
  let batch: Batch = { accepted: [], refused: [] };
  using turn = await awaitTurn(workspace, entries, options);
  const pending = (): Entry[] => entries.filter(({ candidates }) => !candidates[0].unit.landed);
  try {
    if (turn) await recoverJournal(workspace, options.signal);
    for (const unit of unitsIn(entries)) await catchUp(workspace, unit);
    if (pending().length > 0) batch = await deliver(workspace, first.base, pending(), options);
  } catch (error) {
    batch.refused = namesIn(pending()).map((name) => refusalFor(name, error));
  }
  return unitsIn(entries).map(
    (unit) => batch.refused.find((landing) => landing.unit === unit.name) ?? accepted(unit, batch, options),
  );
}

function accepted({ name, landed }: Unit, batch: Batch, { dryRun, uncommitted }: LandOptions): AcceptedLanding {
  const built = batch.accepted.find((entry) => namesIn([entry]).includes(name));
  if (built && built.commit === built.parent) return { unit: name, status: "empty" };
  if (landed) return { unit: name, status: "landed", commit: landed.commit };
  return { unit: name, status: uncommitted && !dryRun ? "applied" : "would-land" };
}
