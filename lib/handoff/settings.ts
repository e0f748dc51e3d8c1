import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../config/json-file.ts";
import { parseWith } from "../config/problems.ts";
import { readTextFile } from "../config/text-file.ts";
import { UserError } from "../errors.ts";
import { projectFile, projectPathSchema, realPathInside } from "./project-path.ts";

export const SETTINGS_FILE = ".pi/handoff.json";
const MAX_SETTINGS_BYTES = 16 * 1024;
const MAX_CONTEXT_BYTES = 128 * 1024;

const settingsSchema = z.strictObject({
  contextFiles: z.array(projectPathSchema).max(8).default(["AGENTS.md", "CLAUDE.md"]),
  agentsDir: projectPathSchema.default(".pi/agents"),
  workLog: z
    .strictObject({
      file: projectPathSchema.default("CLAUDE.md"),
      heading: z
        .string()
        .trim()
        .regex(/^[^\p{Cc}#]{1,80}$/u, "Give up to 80 characters on one line, without #."),
    })
    .nullable()
    .default({ file: "CLAUDE.md", heading: "Work Log" }),
});

export type HandoffSettings = z.output<typeof settingsSchema>;

/** The project's `.pi/handoff.json` over the defaults. The file is optional. */
export function readSettings(root: string): HandoffSettings {
  const path = projectFile(root, SETTINGS_FILE);
  return parseWith(settingsSchema, existsSync(path) ? readJsonFile(path, MAX_SETTINGS_BYTES) : {}, path);
}

/** The context files that exist, for the worker's prompt. Where one is a link to another, it comes once. */
export function readContextFiles(root: string, { contextFiles }: HandoffSettings): { path: string; text: string }[] {
  const present = contextFiles.filter((path) => existsSync(join(root, path)));
  const realPaths = present.map((path) => {
    const real = realPathInside(root, path);
    if (real) return real;
    throw new UserError(`${path} leads outside the project.`, `Remove it from contextFiles in ${SETTINGS_FILE}.`);
  });
  return [...new Set(realPaths)].map((path) => ({ path, text: readTextFile(join(root, path), MAX_CONTEXT_BYTES) }));
}
