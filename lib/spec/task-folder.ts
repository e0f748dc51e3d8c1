import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "../config/problems.ts";
import { MEGABYTE, readTextFile } from "../config/text-file.ts";
import { describeError, UserError } from "../errors.ts";
import { claimName, withDraft } from "../store/draft.ts";
import { listFolder, replaceFile } from "../store/files.ts";
import { type Fields, FORMAT_VERSION, TaskFile } from "./task-file.ts";

export const TASKS_FOLDER = ".pi-tasks";

/** A file that cannot be read is listed with its problem, and hides no other. */
export type ListedTask = { id: string; task: TaskFile } | { id: string; problem: string };

const MAX_BYTES = 8 * MEGABYTE;
const FILE_NAME = /^(TASK_(?:AUTO_)?\d{4,15})\.md$/;

/** Starts a TASK_NNNN.md under the next free number. */
export function createTask(root: string, request: string, fields: Fields = {}): TaskFile {
  return create(root, "TASK_", (task) => {
    task.set(fields);
    task.setSection("raw prompt", request);
  });
}

/** Starts a TASK_AUTO_NNNN.md under the next free number. */
export function createAutoTask(root: string, feature: string, fields: Fields = {}): TaskFile {
  return create(root, "TASK_AUTO_", (task) => {
    task.set({ phase: "done", ...fields });
    task.setSection("feature prompt", feature);
    task.setSection("clarifications", "");
    task.setSection("tasks", "");
  });
}

export function readTask(root: string, id: string): TaskFile {
  const path = taskPath(root, id);
  if (!existsSync(path)) throw new UserError(`There is no task ${parseTaskId(id)}.`, "Run: gaffer task --list");
  const task = new TaskFile(readTextFile(path, MAX_BYTES), path);
  if (task.id === parseTaskId(id)) return task;
  throw new UserError(`${path} has the id ${quote(task.id)}.`, "Make the id and the file's name the same.");
}

/** Changes the file as it is on disk now, so that edits made while a phase ran are kept. `change` must not be async. */
export function updateTask(root: string, id: string, change: (task: TaskFile) => void): TaskFile {
  const task = readTask(root, id);
  change(task);
  task.set({ updated_at: new Date().toISOString() });
  replaceFile(taskPath(root, id), serialize(task));
  return task;
}

/** Tasks by number, then auto runs by number. */
export function listTasks(root: string): ListedTask[] {
  return listIds(root).map((id) => {
    try {
      return { id, task: readTask(root, id) };
    } catch (error) {
      return { id, problem: describeError(error) };
    }
  });
}

export function taskPath(root: string, id: string): string {
  return join(root, TASKS_FOLDER, `${parseTaskId(id)}.md`);
}

/** An id as people type it: `7`, `auto_2`, `task_0007` or the file's path. */
export function parseTaskId(text: string): string {
  const [, auto, number] = /^(?:.*\.pi-tasks\/)?(?:task[_-])?(auto[_-])?(\d{1,15})(?:\.md)?$/i.exec(text.trim()) ?? [];
  if (number) return `TASK_${auto ? "AUTO_" : ""}${number.padStart(4, "0")}`;
  throw new UserError(`${quote(text)} is not a task id.`, "Give one such as TASK_0007, 7 or TASK_AUTO_0002.");
}

function create(root: string, prefix: string, fill: (task: TaskFile) => void): TaskFile {
  const numbers = listIds(root).map((id) => (id.replace(/\d+$/, "") === prefix ? Number(id.slice(prefix.length)) : 0));
  for (let number = Math.max(0, ...numbers) + 1; ; number++) {
    const id = prefix + String(number).padStart(4, "0");
    const now = new Date().toISOString();
    const fields = `id: ${id}\nstate: pending\nphase: refine\ncreated_at: ${now}\nupdated_at: ${now}`;
    const task = new TaskFile(`---\n${fields}\ngaffer_format: ${FORMAT_VERSION}\n---\n\n`, taskPath(root, id));
    fill(task);
    if (claim(root, task)) return task;
  }
}

function claim(root: string, task: TaskFile): boolean {
  return withDraft(join(root, TASKS_FOLDER), (draft) => {
    writeFileSync(draft, serialize(task));
    return claimName(draft, taskPath(root, task.id));
  });
}

/** Never writes a file that `readTask` would refuse. */
function serialize(task: TaskFile): string {
  const text = task.toString();
  if (Buffer.byteLength(text) <= MAX_BYTES) return text;
  throw new UserError(`${task.source} would grow past the limit of ${MAX_BYTES} bytes.`, "Split the task.");
}

function listIds(root: string): string[] {
  const ids = listFolder(join(root, TASKS_FOLDER)).flatMap((name) => FILE_NAME.exec(name)?.[1] ?? []);
  return ids.sort(new Intl.Collator("en", { numeric: true }).compare);
}
