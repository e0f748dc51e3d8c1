import { z } from "zod";
import { isJsonObject, parseJson } from "../../config/json-file.ts";
import { InvalidFileError, type Problem, parseFields, quote } from "../../config/problems.ts";
import { wordsSchema } from "../../config/schemas.ts";
import { type Catalog, loadAgents } from "../agents/catalog.ts";
import { BOUNDS } from "../bounds.ts";
import { modelNameSchema, thinkingSchema } from "../models.ts";
import type { Job, Task } from "../types.ts";
import { agentProblem, graphProblems } from "../validate.ts";
import { locate, type ReadOptions } from "./source.ts";
import { type SquadTask, squadConfig, squadTasks, squadWarnings } from "./squad.ts";

const FALLBACK_AGENT = "fullstack";

const taskSchema = z.strictObject({
  id: z.string().regex(/^[A-Za-z0-9][\w-]{0,63}$/, "Use up to 64 letters, digits, hyphens and underscores."),
  title: wordsSchema,
  agent: wordsSchema,
  description: z.string().optional(),
  depends: z.array(z.string()).optional(),
  inheritContext: z.boolean().optional(),
});

export const taskListSchema = z.array(z.unknown()).max(BOUNDS.tasks);

const planSchema = z.strictObject({
  goal: wordsSchema,
  tasks: taskListSchema.optional(),
  agents: z
    .record(z.string(), z.strictObject({ model: modelNameSchema.nullish(), thinking: thinkingSchema.nullish() }))
    .optional(),
  config: z
    .strictObject({
      maxConcurrency: z.int().min(1).max(64),
      autoUnblock: z.boolean(),
      maxRetries: z.int().min(0).max(20),
    })
    .partial()
    .optional(),
});

/** Reads an inline plan: the arguments of pi-squad's tool, saved as a file. */
export function readSquadPlan(value: Record<string, unknown>, path: string, options: ReadOptions): Job {
  const problems: Problem[] = [];
  const plan = parseFields(planSchema, unstringify(value, path), problems);
  const { folders, place } = locate(path, options);
  const catalog = loadAgents(folders, "squad");
  const { tasks, warnings } = readPlanTasks(plan.tasks ?? [], catalog, problems, path);
  for (const name of Object.keys(plan.agents ?? {}).filter((name) => !catalog.agents.has(name))) {
    warnings.push({
      field: `agents.${name}`,
      message: "There is no such agent, so this has no effect.",
      fix: "Name another.",
    });
  }
  return {
    ...place,
    format: "squad-plan",
    goal: plan.goal,
    instructions: [],
    tasks,
    needsPlanner: tasks.length === 0,
    agents: Object.fromEntries(catalog.agents),
    config: squadConfig(folders, plan, place.warnings),
    integratedChecks: [],
    warnings: [...place.warnings, ...warnings],
  };
}

/** The tasks of a plan. Throws if they have problems, or if `earlier` holds any. */
export function readPlanTasks(
  values: unknown[],
  catalog: Catalog,
  earlier: Problem[],
  source: string,
): { tasks: Task[]; warnings: Problem[] } {
  const problems = [...earlier];
  const warnings: Problem[] = [];
  const written = values.map((value, index): SquadTask => {
    const field = `tasks[${index}]`;
    const {
      id,
      title = "",
      agent = FALLBACK_AGENT,
      ...rest
    } = parseFields(taskSchema, value, problems, ["tasks", index]);
    const defined = [agent, agent.trim().toLowerCase()].find(
      (name) => catalog.agents.has(name) || catalog.unusable.has(name),
    );
    const chosen = defined ?? FALLBACK_AGENT;
    if (!catalog.agents.has(chosen)) problems.push(agentProblem(`${field}.agent`, chosen, catalog));
    if (!defined) {
      const message = `There is no agent ${quote(agent)}, so ${FALLBACK_AGENT} takes the task.`;
      warnings.push({ field: `${field}.agent`, message, fix: "Define it, or name another." });
    }
    const faultyId = isJsonObject(value) && typeof value.id === "string" ? value.id : field;
    return { ...rest, id: id ?? faultyId, title, agent: chosen };
  });

  const tasks = squadTasks(written, Object.fromEntries(catalog.agents));
  if (tasks.length > 0 && tasks.every((task) => task.after.length > 0)) {
    problems.push({ field: "tasks", message: "There is no entry task.", fix: "Give at least one an empty depends." });
  }
  const found = [...problems, ...graphProblems(tasks, "depends")];
  if (found.length > 0) throw new InvalidFileError(`Plan rejected: ${source}`, found);
  return { tasks, warnings: [...warnings, ...squadWarnings(tasks)] };
}

/** Models often pass these three as JSON inside a string. */
function unstringify(plan: Record<string, unknown>, path: string): Record<string, unknown> {
  const parsed = { ...plan };
  for (const key of ["tasks", "agents", "config"]) {
    const text = plan[key];
    if (typeof text === "string")
      parsed[key] = parseJson(text, `The string under ${key} in ${path}`, BOUNDS.jsonValues);
  }
  return parsed;
}
