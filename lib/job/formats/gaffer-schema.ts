import { z } from "zod";
import { editsSchema } from "../../config/edits.ts";
import { relativePathSchema } from "../../config/relative-path.ts";
import { wordsSchema } from "../../config/schemas.ts";
import { BOUNDS } from "../bounds.ts";
import { configSchema, ignoredSchema, integrationSchema, taskLimitsSchema, workspaceSchema } from "../config.ts";
import { modelSchema, thinkingSchema } from "../models.ts";

const id = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,31}$/, "Use up to 32 lower-case letters, digits and hyphens, starting with a letter.");
const lines = z.array(wordsSchema);

const checks = z.array(
  z.strictObject({
    id,
    argv: z
      .array(z.string().regex(/^[^\0]*$/, "Remove the NUL character."))
      .min(1)
      .refine((argv) => argv[0]?.trim() !== "", "Start with the program's name.")
      .describe("The program and its arguments. There is no shell."),
    timeoutMs: z.int().min(1).max(1_200_000).default(120_000),
  }),
);

const ownedPath = relativePathSchema.regex(
  /^[^*]*$/,
  "Name a file or folder, not a glob. A folder covers all below it.",
);

/** A job file starts each worker once, so only a first assignment can be meant. */
const taskReferences = z.array(
  z.union(
    [z.string(), z.strictObject({ worker: z.string(), assignment: z.literal(1).optional() })],
    "Give a task's id.",
  ),
);

const optionalTaskFields = z.strictObject({
  agent: wordsSchema.describe("A preset such as scout, builder or reviewer, or an agent of your own."),
  role: wordsSchema.describe("The older name of agent."),
  acceptance: lines.min(1).describe("What must be true when the task is done."),
  instructions: lines,
  context: z.array(z.string()).describe("Background text for the prompt."),
  read: z.array(relativePathSchema).describe("Files whose content goes into the prompt."),
  after: taskReferences.describe("Tasks that must succeed first. Their results enter the prompt."),
  inputs: taskReferences.describe("Read as part of after."),
  foreach: z
    .union([wordsSchema, z.array(wordsSchema).min(1)], "Give a list of items, or a glob.")
    .describe("A list, or a glob over the repository's files: one task for each, with {item} filled in."),
  model: modelSchema,
  thinking: thinkingSchema,
  limits: taskLimitsSchema,
  ownership: z.array(ownedPath).max(BOUNDS.ownedByOneTask).describe("The files and folders that a writer may change."),
  edits: editsSchema.describe("Changes to apply without a model."),
  checks: checks.describe("Programs that must pass."),
  verify: z
    .union([wordsSchema, lines], "Give a shell command, or a list of them.")
    .describe("Shell commands that may fail as they do on the base, but no worse."),
  noChecksReason: wordsSchema.describe("Why this writer has neither checks nor verify."),
  evidenceChecks: checks.describe("Programs that must pass without changing the tree."),
  reviewOf: z.string().describe("The writer to review, which is also in after."),
  reviewBase: z
    .string()
    .regex(/^[^\s-]\S*$/, "Give a revision, such as main or HEAD.")
    .describe("Review the changes since this revision. HEAD means the uncommitted work."),
  reviewPr: z.int().min(1).describe("The number of a pull request to review."),
  workspace: workspaceSchema,
  backend: ignoredSchema,
});

export const taskSchema = z.strictObject({
  id,
  task: wordsSchema.max(64_000).describe("What the worker is to do."),
  ...optionalTaskFields.partial().shape,
});

/** The job with its tasks still unread, so that a fault in one does not hide the others. */
export const headSchema = z.strictObject({
  $schema: z.string().optional(),
  schemaVersion: z.literal([1, 2, 3]).optional().describe("With 3, writers need declare no ownership or checks."),
  cwd: wordsSchema.optional().describe("The repository, relative to this file. By default, the current folder."),
  approval: z.string().optional().describe("The user's words that allow the changes. Needed if any task writes."),
  allowWrites: z.boolean().optional().describe("With false, a job that has a writer is refused."),
  instructions: lines.optional().describe("For every task's prompt."),
  config: configSchema.optional(),
  tasks: z.array(z.unknown()).min(1).max(BOUNDS.tasks),
  integratedChecks: checks.optional().describe("Run on the combined tree before the base moves."),
  noIntegratedChecksReason: wordsSchema.optional(),
  deadlineAt: z.int().optional().describe("When the job must end, in milliseconds since 1970."),
  workspace: workspaceSchema,
  integration: integrationSchema,
});

/** Both lack any field that was faulty in the file. */
export type WrittenTask = Partial<z.output<typeof taskSchema>>;
export type WrittenHead = Partial<z.output<typeof headSchema>>;

/** The content of references/schemas/job.schema.json. */
export function jobJsonSchema(): object {
  const job = headSchema.extend({ tasks: z.array(taskSchema).min(1).max(BOUNDS.tasks) }).meta({ title: "gaffer job" });
  return z.toJSONSchema(job, { io: "input", target: "draft-7" });
}
