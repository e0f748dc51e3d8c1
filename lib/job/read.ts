import { resolve } from "node:path";
import { isJsonObject, parseJson } from "../config/json-file.ts";
import { readTextFile } from "../config/text-file.ts";
import { UserError } from "../errors.ts";
import { BOUNDS } from "./bounds.ts";
import { readGafferJob } from "./formats/gaffer.ts";
import type { ReadOptions } from "./formats/source.ts";
import { readSquadPlan } from "./formats/squad-plan.ts";
import { readSquadSpec } from "./formats/squad-spec.ts";
import type { Job } from "./types.ts";

export type { ReadOptions };

/**
 * Reads and validates a job file of any format, without a model and without changing anything. Every fault of the file
 * is a `UserError`: an `InvalidFileError` with all its problems where it could be parsed, or a `StrictSpecError`.
 */
export async function readJob(file: string, options: ReadOptions): Promise<Job> {
  const path = resolve(options.currentDir, file);
  if (options.sha256 !== undefined) return readSquadSpec(path, options);

  const text = readTextFile(path, BOUNDS.fileBytes);
  let value: unknown;
  try {
    value = parseJson(text, path, BOUNDS.jsonValues);
  } catch (error) {
    // Only a strict spec has this key, and its faults must carry their codes.
    if (/"artifactRefs"\s*:/.test(text)) return readSquadSpec(path, options);
    throw error;
  }

  if (!isJsonObject(value)) throw new UserError(`${path} is not a JSON object.`, 'Write {"tasks": [...]}.');
  if ("schema_version" in value) throw new UserError(`${path} is a handoff queue, not a job.`, "Run `gaffer handoff`.");
  if (!isSquad(value)) return readGafferJob(value, path, options);
  return "schemaVersion" in value || "artifacts" in value
    ? readSquadSpec(path, options)
    : readSquadPlan(value, path, options);
}

/** The tasks decide first, so that a stray or missing `goal` is reported in the terms of the format that was meant. */
function isSquad(job: Record<string, unknown>): boolean {
  const tasks = Array.isArray(job.tasks) ? job.tasks.filter(isJsonObject) : [];
  if (tasks.some((task) => "task" in task)) return false;
  return "goal" in job || tasks.some((task) => "title" in task);
}
