import type { Continuation } from "../driver/continue.ts";
import { type RunOptions, stillRunning } from "../driver/run-unit.ts";
import { UserError } from "../errors.ts";
import { postRequest } from "../job/run/requests.ts";
import { postMessage } from "../store/inbox.ts";
import type { JobRecord } from "../store/jobs.ts";
import { runFiles } from "../store/run-files.ts";
import { readStatus } from "../store/run-status.ts";
import { lockUnlessLive } from "../store/unit-lock.ts";
import { readUnit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { attendJob } from "./job.ts";
import { print } from "./output.ts";

/** `continue` on a job or on one of its tasks. It goes through the job, which then redoes all that rests on the task. */
export async function continueInJob(
  workspace: Workspace,
  { name, job, taskId }: { name: string; job: JobRecord; taskId?: string },
  { prompt, fresh, rebase, overrides = {} }: Continuation,
  flags: { land?: boolean; json?: boolean },
  unitOptions?: Partial<RunOptions>,
): Promise<number> {
  if (readUnit(workspace, name)?.landed) throw new UserError(`${name} has landed.`, "Launch a new unit for more work.");
  const hasOverrides = Object.keys(overrides).length > 0;
  const request = taskId === undefined ? { prompt, fresh } : { taskId, prompt, fresh, overrides };
  const tell = (text: string): number => {
    print(flags.json ? JSON.stringify({ unit: name, steered: true }) : text);
    return 0;
  };

  while (await isLive(workspace, job.name)) {
    if (rebase || flags.land || (taskId === undefined && hasOverrides)) throw stillRunning(job.name);
    if (taskId !== undefined && (await readStatus(workspace, name))?.live) {
      if (!prompt || fresh || hasOverrides) throw stillRunning(name);
      if (postMessage(runFiles(workspace, name), prompt))
        return tell(`${name} is running, and will read that after its current turn.`);
    } else if (postRequest(workspace, job.name, request)) {
      return tell(`The job is running, and will see to that. Next: gaffer monitor ${job.name}`);
    }
  }
  const { resumeJob } = await import("../job/run/run-job.ts");
  const jobFlags = taskId === undefined ? overrides : {};
  return attendJob(workspace, job.name, flags, (options) =>
    resumeJob(workspace, job.name, { request, rebase: Boolean(rebase) }, { ...options, flags: jobFlags, unitOptions }),
  );
}

/** Waits for a landing or a clean-up to end. */
async function isLive(workspace: Workspace, name: string): Promise<boolean> {
  await Bun.sleep(20);
  using lock = await lockUnlessLive(workspace, name);
  return lock === undefined;
}
