import { isWithin } from "../config/relative-path.ts";
import { shorten } from "../text.ts";
import type { QueueRecord } from "./queue.ts";
import type { GateMode, HandoffTask } from "./task.ts";

/** One finished run of one agent, with the keys that `report` gives it. */
export interface RunEvidence {
  agent: string;
  run_id: string;
  status: "COMPLETE" | "ERROR";
  model: string;
  thinking: string;
  result: string;
}

/** How a task ended, as gaffer saw it. Text and lists of any length will do: they are cut to the file's limits. */
export interface TaskEnd {
  status: "COMPLETE" | "ERROR";
  result?: string;
  /** For the work log, instead of the start of `result`. */
  summary?: string;
  error?: string;
  worker?: RunEvidence;
  gates?: (RunEvidence & { gate: GateMode })[];
  /** From the project's root. */
  filesChanged?: string[];
  testsRun?: string[];
}

const LIMITS = { result: 8000, error: 4000, evidence: 4000, entries: 100, entry: 2048 };

/** Why this ending cannot count as COMPLETE; empty if it can. Ask before applying the change. */
export function completionGaps(
  task: HandoffTask,
  { result, worker, gates = [], filesChanged = [] }: TaskEnd,
): string[] {
  const gaps: string[] = [];
  if (!result?.trim()) gaps.push("There is no result.");
  if (worker?.status !== "COMPLETE") gaps.push("No worker finished.");
  if (task.gate && !gates.some(({ gate }) => gate === task.gate?.type))
    gaps.push(`The ${task.gate.type} gate did not run.`);
  for (const { gate, agent, run_id, status } of gates) {
    if (gate !== task.gate?.type) gaps.push(`The task has no ${gate} gate.`);
    if (status !== "COMPLETE") gaps.push(`The ${gate} gate did not finish.`);
    if (agent === worker?.agent || run_id === worker?.run_id) gaps.push(`The worker served as its own ${gate} gate.`);
  }
  const stray = filesChanged.filter((path) => task.role === "read-only" || !isWithin(path, task.scope));
  if (stray.length > 0) {
    gaps.push(
      `${task.role === "writer" ? "Changed outside the scope" : "A read-only task changed"}: ${stray.join(", ")}.`,
    );
  }
  return gaps;
}

/** The runner's fields of `tasks.json` for a task that has ended. */
export function endingFields(ending: TaskEnd, now: Date): Partial<QueueRecord> {
  const { status, result = "", error, worker, gates = [], filesChanged = [], testsRun = [] } = ending;
  const fileCount = new Set(filesChanged).size;
  const note = fileCount > LIMITS.entries ? `\n\nfiles_changed lists ${LIMITS.entries} of ${fileCount} files.` : "";
  const runs = [...(worker ? [worker] : []), ...gates];
  return {
    status,
    ...(worker && { assigned_agent: worker.agent, assigned_model: worker.model, thinking: worker.thinking }),
    completed_at: now.toISOString(),
    updated_by: "pi",
    result: shorten(result, LIMITS.result - note.length) + note,
    error: status === "ERROR" ? shorten(error?.trim() || "The task failed.", LIMITS.error) : "",
    files_changed: clipList(filesChanged),
    tests_run: clipList(testsRun),
    report: {
      version: 1,
      captured_at: now.toISOString(),
      worker: worker ? clipEvidence(worker) : null,
      gate_evidence: gates.map((gate) => ({ ...clipEvidence(gate), independent: true })),
      async_status: {
        checked: true,
        pending_run_ids: [],
        failed_run_ids: runs.filter((run) => run.status === "ERROR").map((run) => run.run_id),
      },
    },
  };
}

function clipEvidence<Evidence extends RunEvidence>(evidence: Evidence): Evidence {
  return { ...evidence, result: shorten(evidence.result, LIMITS.evidence) };
}

function clipList(entries: string[]): string[] {
  return [...new Set(entries.map((entry) => shorten(entry, LIMITS.entry)))].slice(0, LIMITS.entries);
}
