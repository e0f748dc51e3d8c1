import chalk from "chalk";
import { formatDuration } from "../config/setting-kinds.ts";
import type { Overview } from "../store/overview.ts";
import { endedWell, type RunResult, renderResult, totalUsage } from "../store/result.ts";
import { earlierResults } from "../store/run-files.ts";
import type { Statistics } from "../store/statistics.ts";
import type { Workspace } from "../store/workspace.ts";
import { counted, oneLine, plain } from "../text.ts";
import { table } from "./output.ts";

/** A unit's figures are those of all its runs. */
export function renderOverviews(workspace: Workspace, overviews: Overview[]): string {
  const heading = ["UNIT", "STATE", "TURNS", "TOOLS", "COST", "TIME", "SUMMARY"].map((word) => chalk.dim(word));
  const rows = overviews.map((overview) => {
    const { name, state, unit, result } = overview;
    const earlier = unit ? earlierResults(workspace, name, unit.createdAt) : [];
    const { turns, tools, cost } = totalUsage([overview, ...earlier].map(({ usage }) => usage));
    return [
      name,
      colourOf(overview)(oneLine(state, 24)),
      String(turns),
      String(tools),
      formatCost(cost),
      formatDuration(earlier.reduce((sum, { startedAt, endedAt }) => sum + endedAt - startedAt, overview.elapsedMs)),
      oneLine(result?.summary ?? unit?.task ?? "", 60),
    ];
  });
  return table([heading, ...rows]);
}

export function renderOverview(overview: Overview, { diffstat, files }: { diffstat?: string; files: string }): string {
  const { state, activity, idleMs = 0, usage, elapsedMs, unit, result, next } = overview;
  const counts = (["turn", "tool", "round", "token"] as const).map((noun) => counted(usage[`${noun}s`], noun));
  const facts = {
    Landed: result?.landing ? undefined : unit?.landed?.commit,
    Model: usage.model && `${usage.model}; ${counts.join(", ")}, ${formatCost(usage.cost)}`,
    Time: `${formatDuration(elapsedMs)} ${result ? describeTime(result.time) : ""}`.trim(),
    Branch: unit?.profile.role === "writer" && !unit.landed ? `${unit.branch}, for ${unit.base}` : undefined,
    Worktree: unit?.worktree,
    Files: files,
    Changes: diffstat && `\n${diffstat}`,
    Next: next,
  };
  const lines = Object.entries(facts).flatMap(([label, value]) =>
    value ? `${label}: ${value}`.replace(" \n", "\n") : [],
  );
  const top = result
    ? renderResult({ ...result, hint: undefined }).trimEnd()
    : `${state}: ${activity}, idle ${formatDuration(idleMs)}`;
  return plain([top, ...lines].join("\n"));
}

export function renderStatistics({ units, landed, cost, ms, models, time }: Statistics): string {
  const rates = models.map(({ model, units: tried, passedFirstTry }) => [
    plain(model),
    `${passedFirstTry} of ${tried}`,
    `${Math.round((100 * passedFirstTry) / tried)}%`,
  ]);
  return [
    `${counted(units, "unit")}, ${counted(landed, "landed commit")}, ${formatCost(cost)}`,
    landed > 0 && `Per landed commit: ${formatCost(cost / landed)}, ${formatDuration(ms / landed)}`,
    `Time: ${formatDuration(ms)} ${describeTime(time)}`,
    rates.length > 0 && `Passed at the first try:\n${table(rates, "  ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function formatCost(dollars: number): string {
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

function describeTime(time: RunResult["time"]): string {
  const parts = Object.entries(time).sort(([, a], [, b]) => b - a);
  return parts.length > 0 ? `(${parts.map(([activity, ms]) => `${activity} ${formatDuration(ms)}`).join(", ")})` : "";
}

function colourOf({ result, state }: Overview): (text: string) => string {
  if (!result) return chalk.cyan;
  return state === "LANDED" || endedWell(result) ? chalk.green : chalk.red;
}
