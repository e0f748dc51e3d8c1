import { describeError } from "../errors.ts";
import { unitNameOf } from "../spec/position.ts";
import { readHold } from "../store/clearance.ts";
import { readTaskRecord } from "../store/jobs.ts";
import { type Overview, readOverview } from "../store/overview.ts";
import { type Activity, endedWell } from "../store/result.ts";
import { isUnitName, readUnit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { oneLine } from "../text.ts";
import { readTaskTitle } from "./tasks.ts";

/** What a state means to someone who is watching. It gives the colour. */
export type Tone = "running" | "ready" | "unchecked" | "done" | "landed" | "doubt" | "failed" | "stopped";

/** One row of the board: a unit, or a job or task that has units. */
export interface Card {
  name: string;
  /** Tells one run of a name from the next. */
  startedAt: number;
  endedAt?: number;
  state: string;
  tone: Tone;
  activity?: Activity;
  group?: string;
  summary: string;
  model?: string;
  turns: number;
  tools: number;
  cost: number;
}

const LONGEST_SUMMARY = 200;
const DOUBTFUL = ["INCONCLUSIVE", "BLOCKED", "CAPPED"];

/** Undefined if this repository has no such run. One that cannot be read shows its problem, and hides no other. */
export async function readCard(workspace: Workspace, name: string): Promise<Card | undefined> {
  try {
    const overview = await readOverview(workspace, name);
    if (!overview || (overview.unit ?? workspace).gitDir !== workspace.gitDir) return undefined;
    const title = overview.live && !overview.unit ? readTaskTitle(workspace, name) : undefined;
    return cardOf({ ...overview, state: exactState(workspace, overview) ?? overview.state }, title);
  } catch (error) {
    const figures = { startedAt: 0, endedAt: 0, turns: 0, tools: 0, cost: 0 };
    return { name, state: "UNREADABLE", tone: "failed", summary: describeError(error), ...figures };
  }
}

function cardOf(overview: Overview, title?: string): Card {
  const { name, startedAt, activity, unit, result, usage } = overview;
  const { model, turns, tools, cost } = usage;
  // A job or a task says more after its state, as in `RUNNING (2 of 5 succeeded)` or `RESEARCH: files`.
  const [, state = overview.state, more] = (!unit && /^(.*?)(?:: | \()(.*?)\)?$/s.exec(overview.state)) || [];
  const summary = oneLine(result?.summary ?? unit?.task ?? title ?? more ?? "", LONGEST_SUMMARY);
  const standing = { state, tone: toneOf(overview), activity, summary };
  return { name, group: unit?.group, startedAt, endedAt: result?.endedAt, ...standing, model, turns, tools, cost };
}

/** What a run's outcome does not tell: it is held or rejected, or a task has only its spec, or has landed. */
function exactState(
  workspace: Workspace,
  { name, live, state, unit, result, startedAt }: Overview,
): string | undefined {
  if (live) return undefined;
  if (state === "VERIFIED" && readHold(workspace, name)) return "HELD";
  if (unit) return unit.group && readTaskRecord(workspace, name)?.state === "rejected" ? "REJECTED" : undefined;
  const work = isUnitName(unitNameOf(name)) ? readUnit(workspace, unitNameOf(name)) : undefined;
  if (work?.group === name && work.landed && work.landed.at >= startedAt) return "LANDED";
  const isPlanned = name.startsWith("TASK_") && state === "SETTLED-UNVERIFIED" && result?.hint && !result.commit;
  return isPlanned ? "PLANNED" : undefined;
}

function toneOf({ name, state, unit, result }: Overview): Tone {
  if (!result) return "running";
  if (state === "LANDED" || (result.landing && "commit" in result.landing)) return "landed";
  if (state === "CANCELLED" || state === "HELD") return "stopped";
  if (state === "REJECTED") return "failed";
  if (!endedWell(result)) return DOUBTFUL.includes(state) || result.landing ? "doubt" : "failed";
  if (unit && unit.profile.role !== "writer") return "done";
  // An auto run lands as it goes.
  if (state === "VERIFIED") return name.startsWith("TASK_AUTO_") ? "landed" : "ready";
  // A job of readers, or a task that has only its spec, has no work to check.
  return unit || (result.hint && state !== "PLANNED") ? "unchecked" : "done";
}
