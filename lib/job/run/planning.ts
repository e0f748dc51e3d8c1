import { describeProblem } from "../../config/problems.ts";
import { continueUnit } from "../../driver/continue.ts";
import { launchUnit } from "../../driver/launch.ts";
import { describeError, UserError } from "../../errors.ts";
import { plannerUnit } from "../../store/jobs.ts";
import { endedWell, type RunResult } from "../../store/result.ts";
import { plannerTask, withPlan } from "../planner.ts";
import { checkRunnable } from "./open.ts";
import type { Crew } from "./perform.ts";
import { profileFor, settingsFor } from "./unit-settings.ts";

const MOST_CORRECTIONS = 2;

/** Has the planner write the tasks of a job that has only a goal. A faulty list goes back to it. */
export async function writeTasks({ ledger, run, budget, unitOptions }: Crew): Promise<void> {
  const { workspace, plan } = ledger;
  const task = plannerTask(plan.job);
  const name = plannerUnit(plan.job.name);
  const options = { ...unitOptions, signal: run.signal };
  const assignment = { task: task.prompt, settings: settingsFor(plan, task), profile: profileFor(plan, task) };
  const launch = { ...assignment, name, start: plan.start, group: plan.job.name, replaces: true };
  run.setState("PLANNING");

  let result = await budget.count(name, () => launchUnit(workspace, launch, options));
  for (let corrections = 0; ; corrections++) {
    run.signal.throwIfAborted();
    if (!endedWell(result)) {
      throw new UserError(`The planner ended ${result.outcome}: ${result.summary}`, `gaffer run ${run.name} --resume`);
    }
    try {
      const job = withPlan(plan.job, result.report?.brief);
      checkRunnable(workspace, job);
      for (const warning of job.warnings.slice(plan.job.warnings.length)) run.warn(describeProblem(warning));
      return ledger.replan({ job });
    } catch (error) {
      if (!(error instanceof UserError) || corrections === MOST_CORRECTIONS) throw error;
      const prompt = `${describeError(error)}\n\nCall finish again, with the whole corrected list in brief.`;
      const continuation = { prompt, overrides: assignment.settings };
      result = await budget.count(
        name,
        () => continueUnit(workspace, name, continuation, options) as Promise<RunResult>,
      );
    }
  }
}
