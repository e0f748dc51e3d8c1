import { isUtf8 } from "node:buffer";
import { isAbsolute } from "node:path";
import { z } from "zod";
import { parseJson } from "../../config/json-file.ts";
import { type Problem, quote, tryParse } from "../../config/problems.ts";
import { wordsSchema } from "../../config/schemas.ts";
import { UserError } from "../../errors.ts";
import { oneLine } from "../../text.ts";
import { type Catalog, loadAgents } from "../agents/catalog.ts";
import { modelNameSchema, thinkingSchema } from "../models.ts";
import type { Job } from "../types.ts";
import { agentProblem, graphProblems } from "../validate.ts";
import { readSpecBytes, StrictSpecError, sha256, verifyArtifact } from "./pinned-file.ts";
import { locate, type ReadOptions } from "./source.ts";
import { squadConfig, squadTasks, squadWarnings } from "./squad.ts";

/** In bytes, but for the last, which is in characters. */
const BUDGETS = { goal: 65_536, title: 1024, description: 131_072, allText: 524_288, path: 32_768, base64Run: 4096 };

const name = (most: number) =>
  z
    .string()
    .max(most)
    .regex(/^[A-Za-z0-9][\w.-]*$/, "Use letters, digits, dots, hyphens and underscores.");
const isUnique = (ids: string[]): boolean => new Set(ids).size === ids.length;
const references = z.array(z.string()).refine(isUnique, "List each only once.");

const taskSchema = z.strictObject({
  id: z
    .string()
    .regex(/^[a-z0-9](?:[a-z0-9-]{0,62}[a-z0-9])?$/, "Use up to 64 lower-case letters, digits and inner hyphens."),
  title: wordsSchema,
  description: z.string(),
  agent: z.string(),
  depends: references,
  inheritContext: z.boolean(),
  artifactRefs: references,
});

const artifactSchema = z.strictObject({
  id: name(128),
  path: z
    .string()
    .refine((path) => isAbsolute(path) && !path.includes("\0"), "Give an absolute path.")
    .refine((path) => Buffer.byteLength(path) <= BUDGETS.path, `Give at most ${BUDGETS.path} bytes.`),
  sha256: z.string().regex(/^[0-9a-f]{64}$/, "Give 64 lower-case hexadecimal digits."),
  bytes: z.int().min(0),
  purpose: wordsSchema,
  mediaType: wordsSchema.optional(),
});

const specSchema = z.strictObject({
  schemaVersion: z.literal(1),
  goal: wordsSchema,
  tasks: z.array(taskSchema).min(1).max(128),
  agents: z
    .record(name(64), z.strictObject({ model: modelNameSchema.nullable(), thinking: thinkingSchema.nullable() }))
    .refine((agents) => Object.keys(agents).length <= 64, "Give at most 64 agents."),
  config: z.strictObject({
    maxConcurrency: z.int().min(1).max(64),
    autoUnblock: z.boolean(),
    maxRetries: z.int().min(0).max(20),
  }),
  artifacts: z
    .array(artifactSchema)
    .max(1024)
    .refine((artifacts) => isUnique(artifacts.map(({ id }) => id)), "Give each artifact its own id."),
});

type WrittenSpec = z.output<typeof specSchema>;

/** Reads a strict v1 spec. As that format asks, it stops at the first fault, with a `StrictSpecError`. */
export function readSquadSpec(path: string, options: ReadOptions): Job {
  const bytes = readSpecBytes(path);
  const hash = sha256(bytes);
  if (options.sha256 !== undefined && options.sha256 !== hash) {
    const detail = `${path} has the hash ${hash}, not ${quote(options.sha256)}.`;
    throw new StrictSpecError(
      "SPEC_HASH_MISMATCH",
      detail,
      "If this is the spec that you mean, pass its hash in lower case.",
    );
  }
  const problems: Problem[] = [];
  const spec = tryParse(specSchema, parseStrictly(bytes, path), problems);
  if (!spec) throw malformed(problems[0] as Problem);
  checkBudgets(spec);

  const { folders, place } = locate(path, options);
  const catalog = loadAgents(folders, "squad");
  const agents = Object.fromEntries(catalog.agents);
  const tasks = squadTasks(spec.tasks, agents);
  const [problem] = [...graphProblems(tasks, "depends"), ...referenceProblems(spec, catalog)];
  if (problem) throw malformed(problem);
  for (const artifact of spec.artifacts) verifyArtifact(artifact);

  return {
    ...place,
    format: "squad-spec",
    goal: spec.goal,
    instructions: [],
    tasks,
    needsPlanner: false,
    agents,
    config: squadConfig(folders, spec, place.warnings),
    integratedChecks: [],
    spec: { text: bytes.toString(), sha256: hash, hashConfirmed: options.sha256 === hash, artifacts: spec.artifacts },
    warnings: [...place.warnings, ...squadWarnings(tasks)],
  };
}

function parseStrictly(bytes: Buffer, path: string): unknown {
  const refuse = (fault: string) =>
    new StrictSpecError("SPEC_MALFORMED", `${path} ${fault}.`, "Save it as UTF-8 without a BOM.");
  if (!isUtf8(bytes) || bytes.includes(0)) throw refuse("is not UTF-8 text");
  const content = bytes.toString();
  if (content.startsWith("\uFEFF")) throw refuse("starts with a byte-order mark");
  try {
    return parseJson(content, path);
  } catch (error) {
    throw error instanceof UserError ? new StrictSpecError("SPEC_MALFORMED", error.message, error.hint) : error;
  }
}

function checkBudgets({ goal, tasks, artifacts }: WrittenSpec): void {
  const refuse = (detail: string) => new StrictSpecError("SPEC_TOO_LARGE", detail, "Move long content into artifacts.");
  const budgeted = (field: string, content: string, most: number) => ({
    field,
    content,
    most,
    size: Buffer.byteLength(content),
  });
  const texts = [
    budgeted("goal", goal, BUDGETS.goal),
    ...tasks.flatMap(({ title, description }, index) => [
      budgeted(`tasks[${index}].title`, title, BUDGETS.title),
      budgeted(`tasks[${index}].description`, description, BUDGETS.description),
    ]),
    ...artifacts.map(({ purpose }, index) => budgeted(`artifacts[${index}].purpose`, purpose, BUDGETS.description)),
  ];
  for (const { field, content, most, size } of texts) {
    if (size > most) throw refuse(`${field} has ${size} bytes, over the limit of ${most}.`);
    if (content.match(/[A-Za-z0-9+/=]+/g)?.some((run) => run.length > BUDGETS.base64Run)) {
      throw refuse(`${field} has a run of more than ${BUDGETS.base64Run} Base64 characters.`);
    }
  }
  const total = Math.sumPrecise(texts.map(({ size }) => size));
  if (total > BUDGETS.allText)
    throw refuse(`The text adds up to ${total} bytes, over the limit of ${BUDGETS.allText}.`);
}

function* referenceProblems({ tasks, agents, artifacts }: WrittenSpec, catalog: Catalog): Generator<Problem> {
  const artifactIds = new Set(artifacts.map(({ id }) => id));
  for (const [index, { agent, artifactRefs }] of tasks.entries()) {
    const field = `tasks[${index}].agent`;
    if (!Object.hasOwn(agents, agent))
      yield { field, message: `${quote(agent)} is not in agents.`, fix: "Add it there." };
    if (!catalog.agents.has(agent)) yield agentProblem(field, agent, catalog);
    for (const id of artifactRefs.filter((id) => !artifactIds.has(id))) {
      yield {
        field: `tasks[${index}].artifactRefs`,
        message: `There is no artifact ${quote(id)}.`,
        fix: "Add it to artifacts.",
      };
    }
  }
}

function malformed({ field, message, fix }: Problem): StrictSpecError {
  return new StrictSpecError("SPEC_MALFORMED", oneLine(`${field || "spec"}: ${message}`), oneLine(fix));
}
