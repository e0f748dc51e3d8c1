import chalk from "chalk";
import { formatDuration } from "../config/setting-kinds.ts";
import type { TaskOverview } from "../spec/overview.ts";
import { oneLine } from "../text.ts";
import { table } from "./output.ts";

export function renderTaskList(tasks: TaskOverview[]): string {
  if (tasks.length === 0) return "There are no tasks.";
  const heading = ["TASK", "STATE", "AT", "WROTE", "TITLE"].map((word) => chalk.dim(word));
  const rows = tasks.map((task) => [
    task.id,
    oneLine(stateOf(task), 20),
    task.at,
    ageOf(task),
    oneLine(task.title, 60),
  ]);
  const notes = tasks.flatMap(({ id, reason, question }) => {
    if (!question) return reason ? [`${id}: ${oneLine(reason, 200)}`] : [];
    const recommended = question.recommended ? ` Recommended: ${oneLine(question.recommended, 600)}` : "";
    return [
      `${id} asks: ${oneLine(question.text, 600)}${recommended}\n  gaffer task --answer ${question.id} ${question.choices?.join("|") ?? '"TEXT"'}`,
    ];
  });
  return [table([heading, ...rows]), ...(notes.length > 0 ? ["", ...notes] : [])].join("\n");
}

export function ageOf({ wroteAt }: TaskOverview): string {
  return wroteAt ? `${formatDuration(Math.max(0, Date.now() - wroteAt))} ago` : "";
}

function stateOf({ live, question, landed, state }: TaskOverview): string {
  if (live) return question ? "waiting" : "running";
  if (landed) return "landed";
  return state === "in_progress" ? "interrupted" : state;
}
