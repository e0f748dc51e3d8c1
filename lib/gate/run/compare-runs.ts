import { gitList } from "../../git/git.ts";
import { commitReader } from "../../git/repository.ts";
import type { Change } from "../change.ts";
import { describeNew, judge } from "../judge.ts";
import type { Report } from "../report.ts";
import { type Tree, traceFlow } from "../steps/chains.ts";
import { NOTHING } from "../steps/flow.ts";
import type { Step } from "../steps/plan.ts";
import type { Allowances, Failure, Judgement } from "../types.ts";
import type { CheckPlan, CheckRun } from "./check-run.ts";
import { doubtAboutChains } from "./cut-chains.ts";
import { combine, failed, type GateVerdict, ownFailure } from "./verdict.ts";

/** What a run is, and what it is held against. */
export interface Yardstick {
  root: string;
  commit: string;
  plan: CheckPlan;
  base: CheckRun;
  change: Change;
  allow: Allowances;
}

const LONGEST_LABEL = 120;

/** Judges one run of a check against its baseline, step by step. */
export async function compareRuns(yardstick: Yardstick, run: CheckRun): Promise<GateVerdict> {
  const { root, commit, plan, base, change, allow } = yardstick;
  const isRed = (report?: Report): boolean => Boolean(report?.exit) && !plan.mustPass;
  const tree = run.reports.some(isRed) ? await openTree(root, commit) : undefined;

  const parts = plan.steps.flatMap((step, index) => {
    const head = run.reports[index];
    if (!step || !head) return [];
    const flow = tree && isRed(head) ? traceFlow(step, tree) : NOTHING;
    // An option such as --bail matters as much in a script that the step calls.
    const inner = flow.calls.filter(({ nested }) => nested).map(({ text }) => text);
    const command = [step.command, ...inner].join("\n");
    const judgement = judge({ command, base: base.reports[index], head, change, allow, strict: plan.mustPass });
    const steady = withoutChance(judgement, new Set(base.unsteady));
    const doubt = steady.verdict === "pass" ? doubtAboutChains(flow, head) : undefined;
    return inStep(step, { ...steady, ...doubt });
  });

  // What passed then was not the commit's tree.
  const rewritten = run.altered.filter((path) => !base.altered.includes(path));
  if (rewritten.length === 0) return combine(parts);
  const detail = `Run \`${plan.command}\` and keep what it writes.`;
  const failures = rewritten.map((path) => ownFailure(`The check rewrites ${path}`, detail));
  return combine([...parts, failed("The check rewrites tracked files.", failures)]);
}

async function openTree(root: string, commit: string): Promise<Tree> {
  const paths = await gitList(root, ["ls-tree", "-r", "-z", "--name-only", commit]);
  return { readFile: commitReader(root, commit), manifests: paths.filter((path) => /(^|\/)package\.json$/.test(path)) };
}

/** What the base has been seen to pass excuses nothing, and has not been fixed. */
function withoutChance(judgement: Judgement, unsteady: Set<string>): Judgement {
  if (judgement.verdict === "inconclusive") return judgement;
  const isSteady = ({ id }: Failure): boolean => !unsteady.has(id);
  const { stillFailing, fixed } = judgement;
  const lists = { stillFailing: stillFailing.filter(isSteady), fixed: fixed.filter(isSteady) };
  const newFailures = [...judgement.newFailures, ...stillFailing.filter((failure) => !isSteady(failure))];
  if (newFailures.length === 0) return { ...judgement, ...lists };
  return { verdict: "fail", reason: describeNew(newFailures), newFailures, ...lists };
}

/** Names the step wherever the words would fit any other as well. */
function inStep({ label }: Step, judgement: Judgement): Judgement {
  const name = `\`${label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL)}…` : label}\``;
  const named = (failure: Failure): Failure =>
    failure.id.startsWith("step\t") ? { ...failure, title: `${name}: ${failure.title}` } : failure;
  return {
    ...judgement,
    reason: `${name}: ${judgement.reason}`,
    newFailures: judgement.newFailures.map(named),
    fixed: judgement.fixed.map(named),
  };
}
