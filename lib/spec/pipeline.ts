import { UserError } from "../errors.ts";
import { landInRun } from "../job/run/landing.ts";
import { setHold } from "../store/clearance.ts";
import type { Conclusion, RunResult } from "../store/result.ts";
import { runFiles, verifiedCommit } from "../store/run-files.ts";
import { readResult } from "../store/run-status.ts";
import type { Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { headOf } from "../worktree/unit-worktree.ts";
import { type Assignment, type TaskOptions, withAssignment } from "./assignment.ts";
import { checkGuidelines } from "./guidelines.ts";
import { implement, isSpecUnchanged } from "./implement.ts";
import { writeSpec } from "./phases.ts";
import { stepOf, type TaskStep, unitNameOf, unitOf } from "./position.ts";
import { recordGate, recordTiming } from "./records.ts";
import { withVerifyNamed } from "./verify-script.ts";

const ACCEPTED = "Accepted with failing checks; not verified.";

/** Takes a task from wherever its file says that it is, to a spec, checked work or a landed commit. */
export function runTask(workspace: Workspace, id: string, options: TaskOptions): Promise<RunResult> {
  return withAssignment(workspace, id, options, async (assignment) => {
    await writeSpec(assignment);
    if (!assignment.orders.specOnly) return carryOut(assignment);
    const summary = `The spec is ready in ${assignment.read().source}.`;
    return { outcome: "SETTLED-UNVERIFIED", summary, hint: `gaffer task --resume ${id}` };
  });
}

async function carryOut(assignment: Assignment): Promise<Conclusion> {
  const landedBefore = assignment.read().field("landed");
  if (landedBefore && !unitOf(assignment.workspace, assignment.read())) {
    return { outcome: "SETTLED-UNVERIFIED", summary: "It has landed already.", landing: { commit: landedBefore } };
  }

  let step = await firstStep(assignment);
  const enter = (next: TaskStep): void => {
    step = next;
    const hold = { awaits: "its task's last steps", hint: `gaffer task --resume ${assignment.id} --land` };
    setHold(assignment.workspace, unitNameOf(assignment.id), ["land", "finished"].includes(step) ? undefined : hold);
    assignment.update((task) => task.set({ step, step_state: "in_progress" }));
  };
  const timed = async <Value>(work: Promise<Value>): Promise<Value> => {
    const startedAt = Date.now();
    const value = await work;
    assignment.update((task) => recordTiming(task, step, Date.now() - startedAt));
    return value;
  };

  enter(step);
  if (step === "implement") {
    const stop = await timed(implement(assignment));
    if (stop) {
      const { outcome, summary, hint, commit, gate } = stop;
      return { outcome, summary, hint, commit, gate };
    }
    enter("guidelines");
  }
  assignment.options.onStart?.();
  if (step === "guidelines") await timed(checkGuidelines(assignment, requireWork(assignment)));

  const conclusion = await conclude(assignment, requireWork(assignment));
  if (conclusion.outcome === "INCONCLUSIVE") {
    enter("implement");
    return conclusion;
  }
  enter("land");
  const wantsLanding = assignment.orders.land || requireWork(assignment).landed;
  const landing = wantsLanding ? await land(assignment, conclusion) : undefined;
  if (!landing || "commit" in landing) enter("finished");
  return { ...conclusion, landing, hint: landing ? undefined : `gaffer task --resume ${assignment.id} --land` };
}

/** The recorded step, unless the spec, the checks or the work have changed since it was judged. */
async function firstStep(assignment: Assignment): Promise<TaskStep> {
  const { workspace, settings } = assignment;
  const task = assignment.read();
  const unit = unitOf(workspace, task);
  if (unit?.landed) return "land";
  if (!unit && stepOf(task) === "finished") {
    const hint = `To implement it again, remove the line "step:" from ${task.source}.`;
    throw new UserError(`It was implemented, but its unit ${unitNameOf(task.id)} is gone.`, hint);
  }
  if (!unit) return "implement";
  if (task.field("before_fix")) return "guidelines";
  const hasAllChecks = (["verify", "mustPass"] as const).every((kind) =>
    settings[kind].every((command) => unit.settings[kind].includes(command)),
  );
  const head = await headOf(workspace, unit);
  const isJudged = head === verifiedCommit(workspace, unit.name) || head === task.field("accepted");
  return (isJudged && hasAllChecks && isSpecUnchanged(task) && stepOf(task)) || "implement";
}

/** Rests on the gate's record of the very commit, never on the task's file, which anyone may edit. */
async function conclude(assignment: Assignment, unit: Unit): Promise<Conclusion> {
  const { workspace } = assignment;
  const task = assignment.read();
  const commit = await headOf(workspace, unit);
  const last = readResult(runFiles(workspace, unit.name));
  const { gate, summary = "" } = last ? withVerifyNamed(last) : {};
  const title = task.field("title") ?? summary;
  if (verifiedCommit(workspace, unit.name) === commit) return { outcome: "VERIFIED", summary: title, commit, gate };
  const caveat = unit.landed ? "Landed unverified." : task.field("accepted") === commit && ACCEPTED;
  if (caveat) return { outcome: "SETTLED-UNVERIFIED", summary: `${caveat} ${title}`, commit, gate };
  return { outcome: "INCONCLUSIVE", summary: `The work is no longer verified. ${summary}`, commit, gate };
}

async function land(assignment: Assignment, { outcome }: Conclusion): Promise<NonNullable<Conclusion["landing"]>> {
  const { workspace, run, id } = assignment;
  const waiver = outcome === "VERIFIED" ? {} : { unverified: true, body: ACCEPTED };
  const landing = await landInRun(workspace, run, unitNameOf(id), waiver);
  if (!landing) return { refusal: "It changes nothing on the base as that is now.", exitCode: 1 };
  if ("refusal" in landing) return landing;
  const { commit } = landing;
  assignment.update((task) => {
    if (task.field("landed") !== commit) recordGate(task, "land", commit);
    task.set({ landed: commit });
  });
  return { commit };
}

function requireWork(assignment: Assignment): Unit {
  const unit = unitOf(assignment.workspace, assignment.read());
  if (unit) return unit;
  throw new UserError(`The unit ${unitNameOf(assignment.id)} was removed.`, "It has to be implemented again.");
}
