import { statSync } from "node:fs";
import { listOpenQuestions, type Question } from "../store/questions.ts";
import { readStatus } from "../store/run-status.ts";
import type { Workspace } from "../store/workspace.ts";
import { oneLine } from "../text.ts";
import { readItems } from "./auto-items.ts";
import { positionOf, type TaskPosition, unitOf } from "./position.ts";
import type { TaskFile } from "./task-file.ts";
import { listTasks } from "./task-folder.ts";

/** A task or an auto run at a glance. */
export interface TaskOverview extends TaskPosition {
  id: string;
  title: string;
  live: boolean;
  /** When its file was last written, in epoch milliseconds. */
  wroteAt?: number;
  /** Why it stopped, or why its file cannot be read. */
  reason?: string;
  /** The unfinished auto run that it is an item of. */
  partOf?: string;
  landed?: string;
  question?: Question;
}

export async function listTaskOverviews(workspace: Workspace): Promise<TaskOverview[]> {
  const listed = listTasks(workspace.root);
  const questions = listOpenQuestions(workspace);
  const autos = listed.flatMap((entry) => ("task" in entry && entry.task.isAuto ? [entry.task] : []));
  const owners = new Map(
    autos.flatMap((auto) => readItems(auto).flatMap(({ taskId, done }) => (done ? [] : [[taskId, auto.id] as const]))),
  );
  return Promise.all(
    listed.map(async (entry): Promise<TaskOverview> => {
      const { id } = entry;
      const live = (await readStatus(workspace, id))?.live ?? false;
      if ("problem" in entry) return { id, title: "", at: "", state: "unreadable", live, reason: entry.problem };
      const { task } = entry;
      const unit = unitOf(workspace, task);
      return {
        id,
        title: titleOf(task),
        ...positionOf(task),
        live,
        wroteAt: Date.parse(task.field("updated_at") ?? "") || statSync(task.source).mtimeMs,
        reason: task.field("reason"),
        partOf: owners.get(id),
        landed: unit ? unit.landed?.commit : task.field("landed"),
        question: questions.find(({ run }) => run === id),
      };
    }),
  );
}

/** What `--resume` may pick, the last written first. An auto run stands for its items. */
export function resumable(overviews: TaskOverview[]): TaskOverview[] {
  return overviews
    .filter(
      ({ live, state, partOf, landed }) => !live && !partOf && !landed && !["completed", "unreadable"].includes(state),
    )
    .sort((a, b) => (b.wroteAt ?? 0) - (a.wroteAt ?? 0));
}

function titleOf(task: TaskFile): string {
  const request = task.section(task.isAuto ? "feature prompt" : "raw prompt") ?? "";
  return task.field("title") || oneLine(request.slice(0, 200));
}
