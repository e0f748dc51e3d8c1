import { type Problem, quote, reporter } from "../../config/problems.ts";
import { quoteForShell } from "../../process/shell-syntax.ts";
import type { StrictCheck } from "../../store/units.ts";
import { checkBound } from "../bounds.ts";
import type { Task } from "../types.ts";
import { commandProblems } from "./sweep-commands.ts";

const PLACEHOLDER = /\{\{item\}\}|\{item\}/g;

/**
 * Replaces each task that has items, given by id, with one task for each: `migrate-1`, `migrate-2` and so on.
 * A reviewer of a sweep is repeated with it, item by item. Any other task that waits for a sweep waits for all of it.
 */
export function expandSweeps(tasks: Task[], written: Map<string, string[]>, problems: Problem[]): Task[] {
  const inherited = (task: Task) => written.get(reviewedId(task) ?? "");
  const sweeps = tasks.filter((task) => written.has(task.id) || inherited(task));
  const items = new Map(sweeps.map((task) => [task.id, inherited(task) ?? written.get(task.id) ?? []]));
  checkExpandedSize(tasks, items);
  if (sweeps.length === 0) return tasks;
  for (const task of sweeps) {
    const own = written.get(task.id);
    if (own) problems.push(...sweepProblems(task, own, inherited(task)));
    problems.push(...commandProblems(task, items.get(task.id) ?? []));
  }

  const ids = new Map([...items].map(([id, list]) => [id, list.map((_, index) => `${id}-${index + 1}`)]));
  const instances = (id: string): string[] => ids.get(id) ?? [id];
  return tasks.flatMap((task) => {
    const list = items.get(task.id);
    if (!list) return [{ ...task, after: task.after.flatMap(instances) }];
    const reviewed = reviewedId(task);
    return list.map((item, index): Task => {
      const own = (id: string): string => ids.get(id)?.[index] ?? id;
      return {
        ...fillTask(task, item),
        id: own(task.id),
        after: task.after.flatMap((id) => (id === reviewed ? own(id) : instances(id))),
        ...(reviewed && { review: { type: "task", id: own(reviewed) } }),
      };
    });
  });
}

function fillTask(task: Task, item: string): Task {
  const filler = (value: string) => (text: string) =>
    text.replace(PLACEHOLDER, (found) => (found === "{item}" ? value : "{item}"));
  const fill = filler(item);
  const fillCheck = (check: StrictCheck): StrictCheck => ({ ...check, argv: check.argv.map(fill) });
  return {
    ...task,
    title: item,
    prompt: fill(task.prompt),
    acceptance: task.acceptance.map(fill),
    instructions: task.instructions.map(fill),
    context: task.context.map(fill),
    read: task.read.map(fill),
    ownership: task.ownership?.map(fill),
    edits: task.edits.map((edit) =>
      "content" in edit
        ? { path: fill(edit.path), content: fill(edit.content) }
        : { path: fill(edit.path), oldText: fill(edit.oldText), newText: fill(edit.newText) },
    ),
    checks: task.checks.map(fillCheck),
    evidenceChecks: task.evidenceChecks.map(fillCheck),
    verify: task.verify.map(filler(quoteForShell(item))),
  };
}

function sweepProblems(task: Task, items: string[], inherited?: string[]): Problem[] {
  const problems: Problem[] = [];
  const add = reporter(problems, task.field);

  if (inherited) add("foreach", "The reviewer of a sweep is already repeated for each item.", "Remove it.");
  else if (placeholders(task) === 0) add("foreach", "Every task would be the same.", "Write {item} where they differ.");

  const [repeated] = [...Map.groupBy(items, (item) => item)].find(([, copies]) => copies.length > 1) ?? [];
  if (repeated) add("foreach", `${quote(repeated)} is listed twice.`, "Remove one.");
  return problems;
}

/** Counts what the expansion would make, before making any of it. */
function checkExpandedSize(tasks: Task[], items: Map<string, string[]>): void {
  const copies = (id: string): number => items.get(id)?.length ?? 1;
  const parents = (task: Task): number =>
    Math.sumPrecise(task.after.map((id) => (id === reviewedId(task) ? 1 : copies(id))));
  const paths = ({ ownership = [], read, edits }: Task): number => ownership.length + read.length + edits.length;
  checkBound("tasks", tasks, (task) => copies(task.id));
  checkBound("paths", tasks, (task) => copies(task.id) * paths(task));
  if (items.size === 0) return;
  checkBound("dependencies", tasks, (task) => copies(task.id) * parents(task));
  checkBound("characters", tasks, (task) => {
    const filled = placeholders(task) * (items.get(task.id)?.join("").length ?? 0);
    return copies(task.id) * JSON.stringify(task).length + filled;
  });
}

function placeholders(task: Task): number {
  const found: string[] = JSON.stringify(task).match(PLACEHOLDER) ?? [];
  return found.filter((text) => text === "{item}").length;
}

function reviewedId({ review }: Task): string | undefined {
  return review?.type === "task" ? review.id : undefined;
}
