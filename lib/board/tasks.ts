import { listTaskOverviews, resumable, type TaskOverview } from "../spec/overview.ts";
import { STEPS } from "../spec/position.ts";
import { PHASES } from "../spec/task-file.ts";
import { readTask } from "../spec/task-folder.ts";
import type { Workspace } from "../store/workspace.ts";

const STAGES: string[] = [...PHASES.slice(0, -1), ...STEPS.slice(0, -1)];

/** A task may also rest between two stages. */
const NEXT_STAGES: Record<string, string> = { spec: "implement", finished: "land" };

/** The spec task of this name, if there is one, with its stages and how many of them are behind it. */
export async function readTaskProgress(workspace: Workspace, name: string) {
  const task = (await listTaskOverviews(workspace)).find(({ id }) => id === name);
  if (!task) return undefined;
  const { title, at, live, landed } = task;
  const passed = landed ? STAGES.length : STAGES.indexOf(NEXT_STAGES[at] ?? at);
  return {
    title,
    // An auto run has none of its own.
    stages: passed < 0 ? [] : STAGES,
    passed,
    awaitsLanding: !live && STAGES[passed] === "land",
    isResumable: !live && (at === "spec" || resumable([task]).length > 0),
  };
}

/** Undefined for any other name, and for a file that someone is in the middle of editing. */
export function readTaskTitle({ root }: Workspace, name: string): string | undefined {
  try {
    return name.startsWith("TASK_") ? readTask(root, name).field("title") : undefined;
  } catch {
    return undefined;
  }
}

/** Task files that can be taken further. They may never have run on this machine, and then have no card. */
export async function listUnfinishedTasks(workspace: Workspace): Promise<TaskOverview[]> {
  return resumable(await listTaskOverviews(workspace));
}
