import { isJsonObject } from "../../config/json-file.ts";
import { InvalidFileError, type Problem, parseFields } from "../../config/problems.ts";
import { type Catalog, loadAgents } from "../agents/catalog.ts";
import { layeredConfig } from "../config.ts";
import { TaskGraph } from "../graph.ts";
import { newTask } from "../task.ts";
import type { Agent, Job, ReviewTarget, Task, TaskKind } from "../types.ts";
import { agentProblem, duplicateIdProblems, graphProblems, overlapProblems } from "../validate.ts";
import { headProblems, jobWarnings, pathProblems, reviewProblems, taskProblems } from "./gaffer-rules.ts";
import { headSchema, taskSchema, type WrittenHead, type WrittenTask } from "./gaffer-schema.ts";
import { locate, type ReadOptions } from "./source.ts";
import { expandSweeps } from "./sweep.ts";
import { sweepItems } from "./sweep-items.ts";

interface TaskDraft {
  task: Task;
  foreach: WrittenTask["foreach"];
  /** False if `after` could not be read, which would make rules about order report faults that are not there. */
  isOrderKnown: boolean;
}

/** Reads gaffer's own format, which includes each dialect of pinata's. */
export async function readGafferJob(value: unknown, path: string, options: ReadOptions): Promise<Job> {
  const problems: Problem[] = [];
  const head = parseFields(headSchema, value, problems);
  const { folders, place } = locate(path, options, head.cwd);
  const catalog = loadAgents(folders, "pinata");
  const config = layeredConfig(folders, head.config ?? {}, place.warnings);

  const drafts = (head.tasks ?? []).map((task, index) => draftTask(task, index, head, catalog, problems));
  const declared = drafts.map((draft) => draft.task);
  const structural = graphProblems(declared, "after");
  const tasks = expandSweeps(declared, await sweepItems(drafts, place.repository, problems), problems);
  const found = [problems, structural, headProblems(head, declared), tasks.flatMap(pathProblems)];
  if (tasks !== declared && structural.length === 0) found.push(duplicateIdProblems(tasks));
  if (drafts.every((draft) => draft.isOrderKnown)) {
    const graph = new TaskGraph(tasks);
    const declaredOrder = tasks === declared ? graph.order : new TaskGraph(declared).order;
    found.push(reviewProblems(declared, declaredOrder, config), overlapProblems(graph));
  }
  if (found.some((list) => list.length > 0)) throw new InvalidFileError(`${path} is not a valid job`, found.flat());

  return {
    ...place,
    format: "gaffer",
    approval: head.approval,
    instructions: head.instructions ?? [],
    tasks,
    needsPlanner: false,
    agents: Object.fromEntries(catalog.agents),
    config,
    integratedChecks: head.integratedChecks ?? [],
    deadlineAt: head.deadlineAt,
    warnings: [...place.warnings, ...jobWarnings(head, tasks, catalog.agents)],
  };
}

/** A task made of whatever in `value` is sound. Its faults go to `problems`. */
function draftTask(value: unknown, index: number, head: WrittenHead, catalog: Catalog, problems: Problem[]): TaskDraft {
  const field = `tasks[${index}]`;
  const written = parseFields(taskSchema, value, problems, ["tasks", index]);
  const raw = isJsonObject(value) ? value : {};
  const name = written.agent ?? written.role;
  const agent = catalog.agents.get(name ?? "") ?? (name === "research" ? catalog.agents.get("researcher") : undefined);
  const isLaterDialect = head.schemaVersion === 3;
  const references = [...(written.after ?? []), ...(written.inputs ?? [])];
  const after = new Set(references.map((entry) => (typeof entry === "string" ? entry : entry.worker)));
  if (isLaterDialect && written.reviewOf) after.add(written.reviewOf);

  const review = reviewTarget(written);
  const task = newTask({
    id: typeof raw.id === "string" ? raw.id : field,
    field,
    agent: agent?.name ?? "",
    kind: kindOf(agent, written, isLaterDialect),
    prompt: written.task ?? "",
    acceptance: written.acceptance ?? [],
    instructions: written.instructions ?? [],
    context: written.context ?? [],
    read: written.read ?? [],
    after: [...after],
    model: { ...written.model, ...(written.thinking && { thinking: written.thinking }) },
    limits: written.limits ?? {},
    ownership: written.ownership?.length ? written.ownership : undefined,
    edits: written.edits ?? [],
    checks: written.checks ?? [],
    verify: [written.verify ?? []].flat(),
    noChecksReason: written.noChecksReason,
    evidenceChecks: written.evidenceChecks ?? [],
  });
  if (task.kind === "reviewer") task.review = review;

  if (agent) for (const problem of taskProblems(task, raw, head)) problems.push(problem);
  else if (name) problems.push(agentProblem(`${field}.${written.agent ? "agent" : "role"}`, name, catalog));
  else if (raw === value && !("agent" in raw || "role" in raw)) {
    problems.push({
      field: `${field}.agent`,
      message: "Missing.",
      fix: "Name one, such as scout, builder or reviewer.",
    });
  }
  return { task, foreach: written.foreach, isOrderKnown: raw.after === undefined || written.after !== undefined };
}

function kindOf(agent: Agent | undefined, written: WrittenTask, isLaterDialect: boolean): TaskKind {
  const byTarget = reviewTarget(written) ? "reviewer" : "reader";
  // Without its agent the job is refused anyway. A fair guess keeps the tasks that refer to this one from being blamed.
  if (!agent) return written.ownership ? "writer" : byTarget;
  return isLaterDialect && agent.kind !== "writer" ? byTarget : agent.kind;
}

function reviewTarget({ reviewOf, reviewBase, reviewPr }: WrittenTask): ReviewTarget | undefined {
  if (reviewOf !== undefined) return { type: "task", id: reviewOf };
  if (reviewBase !== undefined) return { type: "base", revision: reviewBase };
  return reviewPr === undefined ? undefined : { type: "pr", number: reviewPr };
}
