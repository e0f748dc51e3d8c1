import { type Problem, quote, reporter } from "../../config/problems.ts";
import { isWithin, relativePathSchema } from "../../config/relative-path.ts";
import type { StrictCheck } from "../../store/units.ts";
import type { JobConfig, Task } from "../types.ts";
import type { WrittenHead, WrittenTask } from "./gaffer-schema.ts";

const WRITER_KEYS = ["ownership", "checks", "verify", "edits", "noChecksReason"] as const;
const REVIEW_KEYS = ["reviewOf", "reviewBase", "reviewPr"] as const;

/** Whether a task has the fields that its kind needs, and no others. `written` includes the faulty ones. */
export function taskProblems(task: Task, written: Record<string, unknown>, head: WrittenHead): Problem[] {
  const problems = duplicateCheckProblems([...task.checks, ...task.evidenceChecks], `${task.field}.checks`);
  const add = reporter(problems, task.field);
  const has = (key: keyof WrittenTask): boolean => [written[key] ?? []].flat().length > 0;

  if (has("agent") && has("role") && written.agent !== written.role) {
    add("role", "It differs from agent, of which it is the older name.", "Remove it.");
  }
  if (task.kind !== "writer") {
    for (const key of WRITER_KEYS.filter(has)) {
      const instead = key === "checks" ? "Move them to evidenceChecks" : "Remove it";
      add(key, `Only a writer has this, and ${task.agent} cannot write.`, `${instead}, or use builder.`);
    }
  } else if (head.schemaVersion !== 3) {
    if (!has("ownership")) add("ownership", "Missing.", "List the files and folders that this writer may change.");
    if (!has("checks") && !has("verify") && !has("noChecksReason")) {
      add("checks", "Nothing checks this writer's work.", "Give checks or verify, or say why not in noChecksReason.");
    }
  }

  if (!("foreach" in written) && task.ownership?.some((path) => path.includes("{item}"))) {
    add("foreach", "Missing, though ownership has {item}.", "Give a list of items, or a glob.");
  }

  const targets = REVIEW_KEYS.filter(has);
  if (task.kind !== "reviewer") {
    for (const key of targets)
      add(key, `Only a reviewer has this, and ${task.agent} is none.`, "Remove it, or use reviewer.");
  } else if (targets.length !== 1) {
    const message = targets.length === 0 ? "The reviewer has nothing to review." : `Found ${targets.join(" and ")}.`;
    add(targets[1] ?? "reviewOf", message, "Give exactly one of reviewOf, reviewBase and reviewPr.");
  }
  return problems;
}

/** Whether each review can be bound to one patch. `order` has each task after those that it waits for. */
export function reviewProblems(tasks: Task[], order: Task[], config: JobConfig): Problem[] {
  const problems: Problem[] = [];
  const writers = new Set(tasks.filter((task) => task.kind === "writer").map((task) => task.id));
  const unreviewed = new Set(writers);
  const builtOnWriter = new Set(writers);
  for (const { id, after } of order) if (after.some((parent) => builtOnWriter.has(parent))) builtOnWriter.add(id);

  for (const { id, field, after, review } of tasks) {
    const add = reporter(problems, field);
    if (review?.type === "task") {
      unreviewed.delete(review.id);
      if (!writers.has(review.id))
        add("reviewOf", `There is no writer ${quote(review.id)}.`, "Name a task that writes.");
      else if (!after.includes(review.id)) add("after", "It lacks the task under review.", `Add ${quote(review.id)}.`);
    } else if (review && builtOnWriter.has(id)) {
      const key = review.type === "base" ? "reviewBase" : "reviewPr";
      add(key, "This review comes after a writer, whose work it would not see.", "Use reviewOf, or change after.");
    }
  }
  if (config.reviewPolicy === "required") {
    for (const { id, field } of tasks.filter((task) => unreviewed.has(task.id))) {
      const fix = `Add a reviewer with "reviewOf": ${quote(id)}.`;
      problems.push({ field, message: "reviewPolicy is required, and this writer has no review.", fix });
    }
  }
  return problems;
}

/** The rules for paths that only hold or fail once `{item}` is filled in. */
export function pathProblems({ field, ownership, read, edits }: Task): Problem[] {
  const problems: Problem[] = [];
  const edited = edits.map((edit) => edit.path);
  for (const [key, paths] of Object.entries({ ownership: ownership ?? [], read, edits: edited })) {
    for (const path of paths) {
      const fix = relativePathSchema.safeParse(path).error?.issues[0]?.message;
      if (fix) problems.push({ field: `${field}.${key}`, message: `Found ${quote(path)}.`, fix });
    }
  }
  const stray = ownership && edited.find((path) => !isWithin(path, ownership));
  if (stray) {
    problems.push({
      field: `${field}.edits`,
      message: `The task does not own ${quote(stray)}.`,
      fix: "Add it to ownership.",
    });
  }
  return problems;
}

export function headProblems(head: WrittenHead, tasks: Task[]): Problem[] {
  const problems = duplicateCheckProblems(head.integratedChecks ?? [], "integratedChecks");
  const writer = tasks.find((task) => task.kind === "writer");
  if (writer && !head.approval?.trim()) {
    const fix = "Record the user's words that allow the changes.";
    problems.push({ field: "approval", message: `Missing, though ${writer.id} writes.`, fix });
  }
  if (writer && head.allowWrites === false) {
    const fix = "Set it to true, or use read-only agents.";
    problems.push({ field: "allowWrites", message: `It is false, though ${writer.id} writes.`, fix });
  }
  if (head.deadlineAt !== undefined && head.deadlineAt <= Date.now()) {
    const fix = "Give a later time, in milliseconds since 1970.";
    problems.push({ field: "deadlineAt", message: "That time has passed.", fix });
  }
  return problems;
}

export function jobWarnings(head: WrittenHead, tasks: Task[], agents: Map<string, unknown>): Problem[] {
  const warnings: Problem[] = [];
  const warn = reporter(warnings);
  const writers = tasks.filter((task) => task.kind === "writer");

  if (writers.length > 1 && !head.integratedChecks?.length && !head.noIntegratedChecksReason) {
    warn(
      "integratedChecks",
      "No check is named for the writers' combined work.",
      "Add one, or noIntegratedChecksReason.",
    );
  }
  if (writers.length > 0 && (head.workspace ?? head.config?.workspace) === "shared") {
    warn("workspace", "Each writer gets a worktree of its own.", "Pass --land to bring the work into the checkout.");
  }
  if ((head.integration ?? head.config?.integration) === "apply") {
    warn("integration", "A job file cannot move the base.", "Pass --land.");
  }
  for (const key of ["models", "fallbacks"] as const) {
    for (const name of Object.keys(head.config?.[key] ?? {})) {
      if (agents.has(name) || name === "default" || name === "research") continue;
      warn(`config.${key}.${name}`, "There is no such agent, so this has no effect.", "Name an agent, or default.");
    }
  }
  return warnings;
}

function duplicateCheckProblems(checks: StrictCheck[], field: string): Problem[] {
  const repeated = [...Map.groupBy(checks, (check) => check.id)].filter(([, sharers]) => sharers.length > 1);
  return repeated.map(([id]) => ({ field, message: `Two checks have the id ${quote(id)}.`, fix: "Rename one." }));
}
