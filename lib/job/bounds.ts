import { MEGABYTE } from "../config/text-file.ts";
import { UserError } from "../errors.ts";
import type { Task } from "./types.ts";

/** Sizes past which a job file is refused. They are far above real use, and bound the time and memory of a read. */
export const BOUNDS = {
  fileBytes: 16 * MEGABYTE,
  jsonValues: 1_000_000,
  ownedByOneTask: 1000,
  // The rest count each sweep as expanded.
  tasks: 10_000,
  dependencies: 500_000,
  paths: 100_000,
  characters: 64_000_000,
};

/** Throws if a measure of the tasks adds up to more than its bound. Nothing else is worth reporting then. */
export function checkBound(
  bound: "tasks" | "dependencies" | "paths" | "characters",
  tasks: Task[],
  measure: (task: Task) => number,
): void {
  const total = Math.sumPrecise(tasks.map(measure));
  if (total <= BOUNDS[bound]) return;
  throw new UserError(`The job comes to ${total} ${bound}, over the limit of ${BOUNDS[bound]}.`, "Split it.");
}
