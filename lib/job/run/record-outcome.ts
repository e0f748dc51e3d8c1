import type { TaskRecord } from "../../store/jobs.ts";
import { endedWell, type RunResult, type WorkerReport } from "../../store/result.ts";
import { readUnit } from "../../store/units.ts";
import { taskLimits } from "../task.ts";
import type { Task } from "../types.ts";
import { repairPrompt } from "./brief.ts";
import type { Ledger } from "./ledger.ts";
import { subjectsOf } from "./plan.ts";
import { receivedSpec } from "./spec-receipt.ts";

/** How pi-squad's agents are told to end. */
const WRITTEN_VERDICT = /^#+ *Verdict: *\**(PASS WITH ISSUES|PASS|FAIL)\b/gim;

/** Records what a run means for its task. A rejection reopens the work that it is about, while repairs are left. */
export function recordOutcome(ledger: Ledger, task: Task, result: RunResult): void {
  const before = ledger.record(task.id);
  const { outcome, run, commit } = result;
  // A run that only checks the work again has no report of its own.
  const report = result.report
    ? withWrittenVerdict(task, result.report)
    : givesVerdict(task)
      ? undefined
      : before.report;
  const { state, summary } = stateAfter(ledger, task, { ...result, report });
  const baseCommit = readUnit(ledger.workspace, result.unit)?.baseCommit;
  const subjects = subjectsOf(task).filter((id) => ledger.graph.task(id).kind === "writer");
  const changes = subjects.map((id) => [ledger.unit(id), ledger.record(id).change]);
  const facts = {
    outcome,
    run,
    report: report ?? before.report,
    change: commit && baseCommit ? `${baseCommit}..${commit}` : before.change,
    cost: before.cost + result.usage.cost,
    // Orders that were not seen through are given again.
    orders: result.report || state === "succeeded" ? undefined : before.orders,
  };

  const repairable = state === "rejected" ? subjects.filter((id) => canRepair(ledger, task, id)) : [];
  if (repairable.length === 0 || !report) {
    const judged = givesVerdict(task) ? Object.fromEntries(changes) : undefined;
    ledger.update(task.id, { ...facts, state, summary, judged });
    return;
  }
  // The repairs first: a kill before the rejection is noted then costs nothing.
  for (const id of repairable) {
    ledger.reopen(id, { prompt: repairPrompt(task, report) }, { repairs: ledger.record(id).repairs + 1 });
  }
  ledger.update(task.id, { ...facts, orders: { isStale: true } });
}

function stateAfter(ledger: Ledger, task: Task, result: RunResult): Pick<TaskRecord, "state" | "summary"> {
  const { outcome, report, unit } = result;
  const { spec } = ledger.plan.job;
  const verdict = givesVerdict(task) ? report?.verdict : undefined;
  if (outcome === "CANCELLED") return { state: "cancelled", summary: result.summary };
  // The failing test that QA has added is its evidence.
  const hasFinished = endedWell(result) || (outcome === "VERIFY-FAILED" && verdict === "changes_requested");
  if (!hasFinished) return { state: "failed", summary: [result.summary, ...(report?.blockers ?? [])].join(" ") };

  if (spec && !receivedSpec(ledger.workspace, unit, task.id, spec)) {
    return { state: "failed", summary: "Its conversation does not hold the whole spec." };
  }
  if (givesVerdict(task) && !verdict) return { state: "failed", summary: "It gave no verdict, which is no approval." };
  const missing = ledger.plan.job.agents[task.agent]?.requires.find((field) => report && !report[field]?.length);
  if (missing) return { state: "failed", summary: `Its report has no ${missing}.` };
  return {
    state: verdict === "changes_requested" ? "rejected" : "succeeded",
    summary: report?.summary ?? result.summary,
  };
}

function givesVerdict({ kind, qaOf }: Task): boolean {
  return kind === "reviewer" || qaOf !== undefined;
}

function withWrittenVerdict({ qaOf }: Task, report: WorkerReport): WorkerReport {
  if (!qaOf || report.verdict) return report;
  const words = [...(report.brief ?? report.summary).matchAll(WRITTEN_VERDICT)].map(([, word]) => word?.toUpperCase());
  if (words.length === 0) return report;
  return { ...report, verdict: words.every((word) => word === "PASS") ? "approve" : "changes_requested" };
}

function canRepair(ledger: Ledger, judge: Task, id: string): boolean {
  const limit = judge.limits.repairs ?? taskLimits(ledger.plan.job, ledger.graph.task(id)).repairs;
  return ledger.record(id).repairs < limit && !ledger.hasLanded(id);
}
