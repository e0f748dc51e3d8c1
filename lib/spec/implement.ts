import type { Settings } from "../config/setting-table.ts";
import { launchUnit } from "../driver/launch.ts";
import { sendBack } from "../driver/prompts.ts";
import { findStartPoint } from "../driver/start-point.ts";
import { ownFailure } from "../gate/run/verdict.ts";
import { commitReader } from "../git/repository.ts";
import { keyOf } from "../store/files.ts";
import type { RunResult } from "../store/result.ts";
import { readStatus } from "../store/run-status.ts";
import { clip, oneLine, paragraphs } from "../text.ts";
import { askUser, decisionsIn } from "./asking.ts";
import type { Assignment } from "./assignment.ts";
import { filesFreedBy } from "./ownership.ts";
import { requireSection } from "./phases.ts";
import { unitOf } from "./position.ts";
import { ownWords, part } from "./prompts.ts";
import { recordGate } from "./records.ts";
import { readRunnableSpec } from "./runnable.ts";
import { formatSpec, type TaskSpec } from "./spec.ts";
import type { TaskFile } from "./task-file.ts";
import { verifyCommand } from "./verify-script.ts";
import { checkOnce, continueWork, runUnit } from "./work-unit.ts";

const LABEL = "IMPLEMENT";
const CHOICES = ["fix", "accept", "pause"];

/** Runs the spec as a unit, until it passes or its failure is accepted. Otherwise returns the result that it stops on. */
export async function implement(assignment: Assignment): Promise<RunResult | undefined> {
  let result = await startWork(assignment);
  for (let fixes = 0; ; fixes++) {
    while (result.outcome === "VERIFIED" && !isSpecUnchanged(assignment.read())) result = await startWork(assignment);
    const { outcome, summary, commit, gate } = result;
    if (outcome !== "VERIFIED" && !hasFailedChecks(result)) return result;
    const verdict =
      outcome === "VERIFIED" ? "PASS" : `${outcome === "INCONCLUSIVE" ? outcome : "FAIL"}: ${clip(summary, 500)}`;
    assignment.update((task) => recordGate(task, "verify", verdict));
    if (outcome === "VERIFIED") return undefined;

    const choice = await choose(assignment, result, fixes);
    if (choice === "accept") {
      assignment.update((task) => {
        task.set({ accepted: commit });
        recordGate(task, "accepted", `by the user, with the checks failing, at ${commit}`);
      });
      return undefined;
    }
    if (choice !== "fix") return { ...result, summary: `Paused. ${summary}` };
    const failures = gate?.newFailures.length ? gate.newFailures : [{ title: summary }];
    result = await startWork(assignment, sendBack(failures.map(({ title, detail }) => ownFailure(title, detail))));
  }
}

/** Whether the spec is still the one that the unit was last given. */
export function isSpecUnchanged(task: TaskFile): boolean {
  return task.field("spec_key") === specKey(task);
}

async function startWork(assignment: Assignment, repair?: string): Promise<RunResult> {
  const { workspace, id } = assignment;
  const task = assignment.read();
  const spec = readRunnableSpec(requireSection(task, "spec"));
  const unit = unitOf(workspace, task);
  const { base, baseCommit, parents } = unit ?? (await findStartPoint(workspace, assignment.settings.base));
  const settings = settingsFor(assignment, spec, baseCommit);

  if (!unit) {
    const title = clip(oneLine(task.field("title") || spec.goal), 72);
    const prompt = paragraphs(
      title,
      part("research", task.section("research")),
      ownWords(task),
      part("decisions", decisionsIn(task, "grill Q&A")),
      formatSpec(spec),
    );
    const launch = {
      task: prompt,
      settings,
      start: { base, baseCommit, parents },
      group: id,
      message: `task: ${title} (${id})`,
    };
    assignment.update((file) => file.set({ spec_key: specKey(task), accepted: undefined, before_fix: undefined }));
    return runUnit(assignment, LABEL, (name, options) => launchUnit(workspace, { name, ...launch }, options));
  }
  if (!isSpecUnchanged(task)) {
    const result = await continueWork(
      assignment,
      LABEL,
      settings,
      `The spec has changed. Meet this one.\n\n${formatSpec(spec)}`,
    );
    assignment.update((file) => file.set({ spec_key: specKey(task) }));
    return result;
  }
  // The rounds were spent before a pause or a kill. Someone may have mended the work since, so look before asking again.
  const status = await readStatus(workspace, unit.name);
  const isAtChoice = !repair && status && !status.live && hasFailedChecks(status.result);
  return isAtChoice ? checkOnce(assignment, LABEL, { settings }) : continueWork(assignment, LABEL, settings, repair);
}

function settingsFor(assignment: Assignment, spec: TaskSpec, baseCommit: string): Settings {
  const { settings, workspace, run } = assignment;
  const check = verifyCommand(spec.verify);
  const freed = filesFreedBy(spec, check, settings, commitReader(workspace.root, baseCommit));
  if (freed.length > 0) run.note(`VERIFY relies on files that the spec lets the worker write: ${freed.join(", ")}`);
  const own = freed.length > 0 && settings.own.length === 0 ? ["**"] : settings.own;
  return {
    ...settings,
    mustPass: [...settings.mustPass, check],
    own: [...own, ...freed],
    maxCost: assignment.costLeft,
  };
}

function hasFailedChecks({ outcome }: RunResult): boolean {
  return outcome === "VERIFY-FAILED" || outcome === "INCONCLUSIVE";
}

/** `--yolo` follows the recommendation once, and never accepts. */
async function choose(
  assignment: Assignment,
  { outcome, summary }: RunResult,
  fixes: number,
): Promise<string | undefined> {
  const recommended = outcome === "VERIFY-FAILED" && fixes === 0 ? "fix" : "pause";
  if (assignment.orders.yolo) {
    assignment.update((task) => recordGate(task, "choice", `${recommended} (answered by yolo)`));
    return recommended;
  }
  const text = `The checks do not pass. Fix again, accept the work unverified, or pause? ${summary}`;
  return (await askUser(assignment, { text, recommended, choices: CHOICES }))?.toLowerCase();
}

function specKey(task: TaskFile): string {
  return keyOf(task.section("spec")).slice(0, 12);
}
