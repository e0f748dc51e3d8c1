import { hasChecks } from "../config/settings.ts";
import type { Activity, RunResult } from "./result.ts";
import { earlierResults, listRunNames, runFiles } from "./run-files.ts";
import { readResult } from "./run-status.ts";
import { listUnits } from "./units.ts";
import type { Workspace } from "./workspace.ts";

export interface Statistics {
  units: number;
  landed: number;
  /** Of all runs, also those that came to nothing. */
  cost: number;
  ms: number;
  /** Gated units, by the model that their first run began with. */
  models: { model: string; units: number; passedFirstTry: number }[];
  time: Partial<Record<Activity, number>>;
}

/** Outcomes that show what the model can do. */
const TELLING = ["VERIFIED", "VERIFY-FAILED", "CAPPED", "BLOCKED"];

export function gatherStatistics(workspace: Workspace): Statistics {
  const resultsOf = (name: string, since?: number): RunResult[] =>
    [...earlierResults(workspace, name, since), readResult(runFiles(workspace, name)) ?? []].flat();
  const units = listUnits(workspace).map((unit) => ({ unit, results: resultsOf(unit.name, unit.createdAt) }));
  const unitNames = new Set(units.map(({ unit }) => unit.name));
  const others = listRunNames(workspace).filter((name) => !unitNames.has(name));
  const results = [
    ...units.flatMap((entry) => entry.results),
    ...others.flatMap((name) => resultsOf(name)).flatMap(ownShare),
  ];
  const sum = (figure: (result: RunResult) => number): number => Math.sumPrecise(results.map(figure));

  const gated = units.filter(({ unit }) => hasChecks(unit.settings));
  const firstRuns = gated.flatMap((entry) => entry.results.find(({ outcome }) => TELLING.includes(outcome)) ?? []);
  const byModel = Map.groupBy(firstRuns, ({ usage }) => usage.firstModel ?? usage.model ?? "(exact edits)");
  const activities = new Set(results.flatMap(({ time }) => Object.keys(time) as Activity[]));
  return {
    units: units.length,
    landed: new Set(units.flatMap(({ unit }) => unit.landed?.commit ?? [])).size,
    cost: sum(({ usage }) => usage.cost),
    ms: sum(({ startedAt, endedAt }) => endedAt - startedAt),
    models: [...byModel].map(([model, runs]) => ({
      model,
      units: runs.length,
      passedFirstTry: runs.filter(({ outcome, usage }) => outcome === "VERIFIED" && usage.rounds === 0).length,
    })),
    time: Object.fromEntries([...activities].map((activity) => [activity, sum(({ time }) => time[activity] ?? 0)])),
  };
}

/** What a task spent on its own phases. A job has no such share: all that it spends is its units'. */
function ownShare(result: RunResult): RunResult[] {
  const { usage, time, startedAt, endedAt } = result;
  if (!usage.delegated) return [];
  const { cost, time: theirs } = usage.delegated;
  const theirMs = Math.sumPrecise(Object.values(theirs));
  const own = Object.entries(time).map(([activity, ms]) => [
    activity,
    Math.max(0, ms - (theirs[activity as Activity] ?? 0)),
  ]);
  return [
    {
      ...result,
      endedAt: Math.max(startedAt, endedAt - theirMs),
      usage: { ...usage, cost: usage.cost - cost },
      time: Object.fromEntries(own),
    },
  ];
}
