import { runStrictChecks } from "../../gate/run/strict-checks.ts";
import type { Conclusion } from "../../store/result.ts";
import { listOf } from "../../text.ts";
import type { Task } from "../types.ts";
import type { Ledger } from "./ledger.ts";
import type { Crew } from "./perform.ts";
import { subjectsOf } from "./plan.ts";
import { combineWork } from "./trees.ts";
import { jobSettings } from "./unit-settings.ts";

/** A job that was cut short, by the user or by one of its limits, is `cancelled`. One that is `held` waits for the user. */
export type JobStatus = "succeeded" | "failed" | "rejected" | "held" | "cancelled";

export interface JobConclusion extends Conclusion {
  status: JobStatus;
}

/** How a job stands once no task can run. Throws a `Collision` if its writers' work does not merge. */
export async function concludeJob({ ledger, run }: Crew): Promise<JobConclusion> {
  const { workspace, plan, graph } = ledger;
  const { name, integratedChecks } = plan.job;
  const unfinished = whyUnfinished(ledger);
  if (unfinished) return unfinished;

  const writers = graph.order.filter(({ kind }) => kind === "writer");
  const mayCollide = writers.some(({ ownership }) => !ownership);
  const commit = mayCollide || integratedChecks.length > 0 ? await combineWork(ledger, writers) : undefined;
  const summary = graph.order.length === 1 ? "Its task succeeded." : `All ${graph.order.length} tasks succeeded.`;
  const hint = writers.some(({ id }) => !ledger.hasLanded(id)) ? `gaffer land ${name}` : undefined;
  if (!commit || integratedChecks.length === 0) {
    const isVerified = writers.length > 0 && writers.every(({ id }) => ledger.record(id).outcome === "VERIFIED");
    return { status: "succeeded", outcome: isVerified ? "VERIFIED" : "SETTLED-UNVERIFIED", summary, hint };
  }

  run.setState("VERIFYING");
  run.setActivity("checks");
  const site = { workspace, settings: jobSettings(plan), signal: run.signal, marks: [run.mark] };
  const { verdict: gate } = await runStrictChecks(site, commit, integratedChecks, run.files.verifyLog);
  run.emit({ type: "gaffer_verdict", ...gate });
  if (gate.verdict === "pass") return { status: "succeeded", outcome: "VERIFIED", summary, hint, commit, gate };
  return {
    status: "failed",
    outcome: "VERIFY-FAILED",
    summary: `The tasks' work fails together. ${gate.reason}`,
    hint: `Read ${run.files.verifyLog}, then: gaffer continue ${name}-TASK -m "WHAT TO FIX"`,
    commit,
    gate,
  };
}

function whyUnfinished(ledger: Ledger): JobConclusion | undefined {
  const { name } = ledger.plan.job;
  const total = ledger.graph.order.length;
  const tally = `${ledger.inState("succeeded").length} of ${total} tasks succeeded.`;
  const describe = (tasks: Task[], how: string): string => {
    const { summary = "" } = ledger.record(tasks[0]?.id ?? "");
    return `${listOf(tasks.map(({ id }) => id))} ${how}. ${tally} ${summary}`.trim();
  };

  const [failed, rejected, cancelled, held] = (["failed", "rejected", "cancelled", "held"] as const).map((state) =>
    ledger.inState(state),
  ) as [Task[], Task[], Task[], Task[]];
  if (failed[0]) {
    const { outcome } = ledger.record(failed[0].id);
    const endedWell = !outcome || outcome === "VERIFIED" || outcome === "SETTLED-UNVERIFIED";
    const hint = `gaffer continue ${ledger.unit(failed[0].id)} -m "WHAT TO DO", or gaffer run ${name} --resume`;
    return {
      status: "failed",
      outcome: endedWell ? "INCONCLUSIVE" : outcome,
      summary: describe(failed, "failed"),
      hint,
    };
  }
  if (rejected[0]) {
    const [subject] = subjectsOf(rejected[0]);
    const hint = subject ? `gaffer continue ${ledger.unit(subject)} -m "WHAT TO DO"` : undefined;
    return { status: "rejected", outcome: "VERIFY-FAILED", summary: describe(rejected, "asked for changes"), hint };
  }
  const hint = `gaffer run ${name} --resume`;
  if (cancelled[0]) return { status: "cancelled", outcome: "CANCELLED", summary: describe(cancelled, "stopped"), hint };
  if (held[0])
    return { status: "held", outcome: "BLOCKED", summary: describe(held, "can start when you say so"), hint };
  return undefined;
}
