import chalk from "chalk";
import { type JobGraph, readTaskRecord, type TaskState } from "../store/jobs.ts";
import { describeFinding } from "../store/result.ts";
import { readUnit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { oneLine, paragraphs, plain } from "../text.ts";
import { table } from "./output.ts";

const MOST_ROWS = 40;

const COLOURS: Partial<Record<TaskState, (text: string) => string>> = {
  running: chalk.cyan,
  succeeded: chalk.green,
  failed: chalk.red,
  rejected: chalk.red,
  cancelled: chalk.yellow,
  held: chalk.yellow,
};

/** `top` is how the job's own run stands. */
export function renderJob(workspace: Workspace, graph: JobGraph, top: string): string {
  return paragraphs(top, renderTasks(workspace, graph), ...renderReports(workspace, graph));
}

/** A row for each task. A large job shows only those that run or need attention, and counts the rest. */
function renderTasks(workspace: Workspace, { tasks }: JobGraph): string {
  const isQuiet = (state: TaskState): boolean => ["succeeded", "waiting", "blocked"].includes(state);
  const shown = new Set(tasks.filter(({ state }) => tasks.length <= MOST_ROWS || !isQuiet(state)).slice(0, MOST_ROWS));
  const rows = [...shown].map(({ unit, agent, state, summary = "" }) => {
    const word = readUnit(workspace, unit)?.landed ? "landed" : state;
    return [unit, oneLine(agent, 24), COLOURS[state]?.(word) ?? word, oneLine(summary, 80)];
  });
  const others = Map.groupBy(new Set(tasks).difference(shown), ({ state }) => state);
  const counts = [...others].map(([state, { length }]) => `${length} ${state}`).join(", ");
  const heading = ["TASK", "AGENT", "STATE", "SUMMARY"].map((word) => chalk.dim(word));
  return [rows.length > 0 && table([heading, ...rows]), counts && `Not listed: ${counts}`].filter(Boolean).join("\n");
}

/** What the job has to tell: rejections, and the reports that no later task has taken up. */
function renderReports(workspace: Workspace, { tasks }: JobGraph): string[] {
  const takenUp = new Set(tasks.flatMap(({ after }) => after));
  const last = tasks.filter(({ id, state }) => state === "rejected" || (state === "succeeded" && !takenUp.has(id)));
  const reports = last.flatMap(({ unit }) => {
    const { brief, findings = [], sources = [] } = readTaskRecord(workspace, unit)?.report ?? {};
    const lines = [brief ?? [], findings.map(describeFinding), sources.map((source) => `Source: ${source}`)].flat();
    // Indented, so that none of a worker's words can pass for a line of ours.
    return lines.length > 0 ? [plain([`${unit}:`, ...lines].join("\n")).replaceAll("\n", "\n  ")] : [];
  });
  const more = reports.length - MOST_ROWS;
  return more > 0 ? [...reports.slice(0, MOST_ROWS), `${more} more reports are in --json.`] : reports;
}
