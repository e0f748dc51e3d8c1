import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { InvalidFileError, type Problem, parseFields, quote, reporter } from "../config/problems.ts";
import { wordsSchema } from "../config/schemas.ts";
import { projectPathSchema, realPathInside } from "./project-path.ts";
import type { Queue } from "./queue.ts";

export type HandoffRole = "writer" | "read-only";
export type GateMode = "consult-before" | "review-after";

/** A PENDING task that meets every rule. */
export interface HandoffTask {
  id: string;
  type: keyof typeof ROLES;
  /** Follows from `type`. */
  role: HandoffRole;
  /** Only a hint. */
  preferredAgent?: string;
  /** Only on a writer's task. */
  gate?: { type: GateMode; reason: string };
  instruction: string;
  acceptance: string[];
  /** An existing folder, from the project's root; `.` for the root itself. */
  workingDir: string;
  /** Literal paths from the project's root, with links resolved, each with everything below it (see `isWithin`). */
  scope: string[];
  planRef?: string;
  parentId?: string;
}

const ROLES = {
  IMPLEMENT: "writer",
  TEST: "writer",
  DOCUMENT: "writer",
  CONSULT: "read-only",
  REVIEW: "read-only",
} as const;
const MAX_INSTRUCTION_BYTES = 32 * 1024;

const rulesSchema = z.object({
  task_id: z.string().regex(/^\P{Cc}{1,200}$/u, "Give one line of at most 200 characters."),
  task_type: z.enum(Object.keys(ROLES) as (keyof typeof ROLES)[]),
  required_role: z.enum(["writer", "read-only", "any"]),
  preferred_agent: z.string().max(128),
  gate: z.enum(["none", "consult-before", "review-after"]),
  instruction: wordsSchema.refine((text) => Buffer.byteLength(text) <= MAX_INSTRUCTION_BYTES, "Give at most 32 KiB."),
  scope: z.array(projectPathSchema).min(1).max(32),
  acceptance_criteria: z.array(wordsSchema).min(1).max(32),
  plan_ref: z.string().max(2048),
  created_at: z.string().refine((time) => !Number.isNaN(Date.parse(time)), "Give a time, as in 2027-01-31T09:00:00Z."),
  created_by: z.literal("claude-code"),
});

/** The task in the queue, or an `InvalidFileError` that starts `Rejected PENDING task:` and lists every broken rule. */
export function parsePendingTask({ root, record }: Queue): HandoffTask {
  const problems: Problem[] = [];
  const add = reporter(problems);
  const {
    task_type: type,
    required_role: required,
    gate = "none",
    scope = [],
  } = parseFields(rulesSchema, record, problems);
  const role = type && ROLES[type];

  if (role && required && required !== "any" && required !== role) {
    add("required_role", `${required} conflicts with ${type}.`, `Use ${role} or any.`);
  }
  if (gate !== "none" && role === "read-only")
    add("gate", `${type} is read-only work, which has no gate.`, "Use none.");
  else if (gate !== "none" && !record.gate_reason.trim()) add("gate_reason", "Missing.", "Say why the gate is needed.");

  const workingDir = folderInside(root, record.working_dir);
  if (!workingDir) {
    add("working_dir", `${quote(record.working_dir)} is not a folder inside the project.`, 'Name one, or give ".".');
  }
  const realScope = scope.flatMap((path, index) => {
    const real = realPathInside(root, path);
    if (real && real !== ".") return real;
    add(`scope[${index}]`, `${quote(path)} does not lead to a path below the project's root.`, "Remove it.");
    return [];
  });
  if (problems.length > 0 || !type || !workingDir) throw new InvalidFileError("Rejected PENDING task", problems);

  return {
    id: record.task_id,
    type,
    role: ROLES[type],
    preferredAgent: record.preferred_agent || undefined,
    gate: gate === "none" ? undefined : { type: gate, reason: record.gate_reason },
    instruction: record.instruction,
    acceptance: record.acceptance_criteria,
    workingDir,
    scope: realScope,
    planRef: record.plan_ref || undefined,
    parentId: record.parent_task_id || undefined,
  };
}

function folderInside(root: string, path: string): string | undefined {
  if (!/^\P{Cc}+$/u.test(path)) return undefined;
  const real = realPathInside(root, path);
  return real && existsSync(join(root, real)) && statSync(join(root, real)).isDirectory() ? real : undefined;
}
