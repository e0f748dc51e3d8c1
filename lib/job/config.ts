import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../config/json-file.ts";
import { type Problem, parseWith } from "../config/problems.ts";
import { fallbacksSchema, modelSchema } from "./models.ts";
import type { Folders, JobConfig } from "./types.ts";

const DAY_MS = 86_400_000;

const DEFAULTS: JobConfig = {
  models: {},
  fallbacks: {},
  limits: { concurrency: 16, taskMs: 1_200_000, jobMs: 5_400_000, repairs: 2, maxTurns: 60, maxToolCalls: 400 },
  passEnv: [],
  includeUncommitted: true,
  reviewPolicy: "optional",
  autoUnblock: true,
};

/** Keys that change what pinata does, so that a user who sets one should hear that it does nothing here. */
const UNSUPPORTED = ["worktreeRoot", "webExtension", "toolProviders"] as const;

const upTo = (most: number) => z.int().min(1).max(most).optional();
export const ignoredSchema = z.unknown().optional().describe("Accepted for pinata's sake, and ignored.");
export const workspaceSchema = z.enum(["shared", "worktree"]).optional().describe("Writers always get a worktree.");
export const integrationSchema = z.enum(["manual", "apply"]).optional().describe("Only --land moves the base.");

export const taskLimitsSchema = z.strictObject({
  taskMs: upTo(DAY_MS),
  maxTurns: upTo(1000),
  maxToolCalls: upTo(10_000),
  repairs: z.int().min(0).max(10).optional(),
  costUsd: z.number().positive().max(10_000).optional(),
});

export const configSchema = z
  .strictObject({
    models: z.record(z.string(), modelSchema).describe('By agent name, or "default".'),
    fallbacks: z.record(z.string(), fallbacksSchema).describe("Tried when a model is unknown or has no credentials."),
    limits: taskLimitsSchema.extend({ concurrency: upTo(64), jobMs: upTo(DAY_MS), startupMs: ignoredSchema }),
    setup: z
      .union([z.string().regex(/\S/, "Give a command, or false."), z.literal(false)], "Give a command, or false.")
      .describe("Prepares each writer's worktree. By default, the frozen install that the lockfile calls for."),
    passEnv: z.array(
      z
        .string()
        .regex(
          /^(?!PINATA_|HERDR_|PI_)[A-Z_][A-Z0-9_]*$/,
          "Give an upper-case name with no PI_, PINATA_ or HERDR_ prefix.",
        ),
    ),
    includeUncommitted: z.boolean().describe("Start from the checkout's uncommitted work."),
    reviewPolicy: z.enum(["optional", "required"]).describe("Whether every writer needs a reviewer."),
    workspace: workspaceSchema,
    integration: integrationSchema,
    codemode: ignoredSchema,
    mode: ignoredSchema,
    backend: ignoredSchema,
    worktreeRoot: ignoredSchema,
    webExtension: ignoredSchema,
    toolProviders: ignoredSchema,
    pi: ignoredSchema,
    herdr: ignoredSchema,
    session: ignoredSchema,
    workspaceReuse: ignoredSchema,
  })
  .partial();

export type ConfigLayer = z.output<typeof configSchema>;

/** The defaults, under the personal file, under the repository's, under the job's own `config`. */
export function layeredConfig(folders: Folders, own: ConfigLayer, warnings: Problem[]): JobConfig {
  const files = [join(folders.piAgent, "pinata.json"), join(folders.repository, ".pi/pinata.json")];
  const layers = files
    .filter((path) => existsSync(path))
    .map((path) => parseWith(configSchema, readJsonFile(path), path));
  layers.push(own);
  for (const key of UNSUPPORTED.filter((key) => layers.some((layer) => key in layer))) {
    warnings.push({ field: `config.${key}`, message: "gaffer ignores this setting.", fix: "Keep it only for pinata." });
  }
  return layers.reduce(applyLayer, DEFAULTS);
}

function applyLayer(below: JobConfig, layer: ConfigLayer): JobConfig {
  const { startupMs: _, ...limits } = layer.limits ?? {};
  return {
    models: { ...below.models, ...withResearcher(layer.models) },
    fallbacks: { ...below.fallbacks, ...withResearcher(layer.fallbacks) },
    limits: { ...below.limits, ...limits },
    setup: layer.setup ?? below.setup,
    passEnv: layer.passEnv ?? below.passEnv,
    includeUncommitted: layer.includeUncommitted ?? below.includeUncommitted,
    reviewPolicy: layer.reviewPolicy ?? below.reviewPolicy,
    autoUnblock: below.autoUnblock,
  };
}

/** Older files call the researcher `research`. */
function withResearcher<Value>(byAgent: Record<string, Value> = {}): Record<string, Value> {
  return byAgent.research ? { researcher: byAgent.research, ...byAgent } : byAgent;
}
