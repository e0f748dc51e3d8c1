import { z } from "zod";
import { parseJson } from "../../config/json-file.ts";
import { parseWith } from "../../config/problems.ts";
import { fallbacksSchema, modelNameSchema, modelSchema, thinkingSchema } from "../models.ts";
import type { Agent, TaskKind } from "../types.ts";
import { splitFrontMatter } from "./front-matter.ts";

/** What one file says of an agent. Each reader throws a `UserError` that names `path`. */
export type Definition = Omit<Agent, "origin" | "path"> & { disabled?: boolean };

const READER_TOOLS = ["read", "grep", "find", "ls"];
const WRITER_TOOLS = ["read", "bash", "edit", "write"];
const canWrite = (tool: string): boolean => tool !== "read" && WRITER_TOOLS.includes(tool);

const nameSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,127}$/, "Use letters, digits, dots, hyphens and underscores.");

/** A list, or names between commas. pi's own are known in any letter case, so that `Bash` counts as a way to write. */
const toolsSchema = z
  .union([z.array(z.string()), z.string()], "List tool names, as in [read, grep].")
  .transform((tools) => (Array.isArray(tools) ? tools : tools.split(",")).map(toolName).filter(Boolean))
  .pipe(z.array(z.string().regex(/^\w[\w.:/-]*$/, "Give one tool's name.")));

const pinataFields = z.strictObject({
  schemaVersion: z.literal([1, 2]),
  name: nameSchema,
  description: z.string(),
  access: z.enum(["read", "write"]).optional(),
  workspace: z.enum(["live-readonly", "worktree", "review-target", "shared"]),
  tools: toolsSchema,
  output: z.strictObject({ require: z.array(z.enum(["brief", "sources"])).optional() }).optional(),
  model: modelSchema.optional(),
  fallbacks: fallbacksSchema.default([]),
});

const pinataSchema = pinataFields.refine((fields) => pinataKind(fields) === "writer" || !fields.tools.some(canWrite), {
  path: ["tools"],
  error: "Remove bash, edit and write, or make the agent a writer with `workspace: worktree`.",
});

const squadSchema = openObject({
  name: nameSchema,
  role: z.string().default(""),
  description: z.string().default(""),
  model: modelNameSchema.nullish(),
  thinking: thinkingSchema.nullish(),
  tools: toolsSchema.nullish(),
  prompt: z.string(),
  disabled: z.boolean().optional(),
});

const profileSchema = openObject({
  name: nameSchema,
  description: z.string().nullish(),
  acceptanceRole: z.enum(["writer", "read-only"]),
  model: modelNameSchema.nullish(),
  thinking: z.enum([...thinkingSchema.options, "default"]).nullish(),
  tools: toolsSchema.nullish(),
});

export function readPinataAgent(text: string, path: string): Definition {
  const { fields, body } = splitFrontMatter(text, path);
  const parsed = parseWith(pinataSchema, fields, path);
  const { name, description, tools, output, model = {}, fallbacks } = parsed;
  const requires = output?.require ?? [];
  return { name, description, kind: pinataKind(parsed), prompt: body, tools, requires, model, fallbacks };
}

/** pi-squad has no kinds of agent: one that has a way to write is a writer. */
export function readSquadAgent(text: string, path: string): Definition {
  const fields = parseWith(squadSchema, parseJson(text, path), path);
  const tools = fields.tools ?? WRITER_TOOLS;
  return {
    name: fields.name,
    description: fields.description || fields.role,
    kind: tools.some(canWrite) ? "writer" : "reader",
    prompt: fields.prompt,
    tools,
    requires: [],
    model: { model: fields.model ?? undefined, thinking: fields.thinking ?? undefined },
    fallbacks: [],
    disabled: fields.disabled,
  };
}

/** In a pi-handoff profile the role decides, so a read-only one loses any tool that could write. */
export function readHandoffProfile(text: string, path: string): Definition {
  const { fields, body } = splitFrontMatter(text, path);
  const { name, description, acceptanceRole, model, thinking, tools } = parseWith(profileSchema, fields, path);
  const writes = acceptanceRole === "writer";
  const allowed = (tools ?? []).filter((tool) => writes || !canWrite(tool));
  return {
    name,
    description: description ?? "",
    kind: writes ? "writer" : "reader",
    prompt: body,
    tools: allowed.length > 0 ? allowed : writes ? WRITER_TOOLS : READER_TOOLS,
    requires: [],
    model: { model: model ?? undefined, thinking: thinking === "default" ? undefined : (thinking ?? undefined) },
    fallbacks: [],
  };
}

/** The workspace decides, unless a later definition states its `access`. */
function pinataKind({ access, workspace }: z.output<typeof pinataFields>): TaskKind {
  if (workspace === "review-target") return "reviewer";
  if (workspace === "live-readonly") return "reader";
  return (access ? access === "write" : workspace === "worktree") ? "writer" : "reader";
}

function toolName(written: string): string {
  const name = written.trim();
  return [...READER_TOOLS, ...WRITER_TOOLS].find((tool) => tool === name.toLowerCase()) ?? name;
}

/** Other tools keep their own keys in these files. Those pass, but not a known key in another spelling. */
function openObject<Shape extends z.ZodRawShape>(shape: Shape) {
  const plain = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");
  return z.looseObject(shape).superRefine((fields, context) => {
    for (const key of Object.keys(fields)) {
      const meant = Object.keys(shape).find((known) => known !== key && plain(known) === plain(key));
      if (meant) context.addIssue({ code: "custom", path: [key], input: key, message: `Spell it ${meant}.` });
    }
  });
}
