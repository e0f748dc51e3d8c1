import type { JobOptions, JobResult } from "../job/run/run-job.ts";
import { readJobGraph, readTaskRecord } from "../store/jobs.ts";
import { renderResult } from "../store/result.ts";
import type { Workspace } from "../store/workspace.ts";
import { plain } from "../text.ts";
import { announceStart } from "./detach.ts";
import { showJobProgress } from "./job-progress.ts";
import { renderJob } from "./job-status.ts";
import { print, printJson } from "./output.ts";
import { cancelOnSignals } from "./signals.ts";

const EXIT_CODES: Record<JobResult["status"], number> = { succeeded: 0, failed: 1, rejected: 1, held: 1, cancelled: 3 };

/** Narrates a run of a job, prints its result, and returns the exit code. */
export async function attendJob(
  workspace: Workspace,
  name: string,
  flags: { land?: boolean; json?: boolean },
  start: (options: JobOptions) => Promise<JobResult>,
): Promise<number> {
  const progress = await showJobProgress(workspace, name);
  const result = await start({
    signal: cancelOnSignals(),
    land: flags.land,
    listener: progress.listener,
    onProgress: progress.onProgress,
    onStart: () => announceStart("job", name, flags.json),
  }).finally(progress[Symbol.dispose]);

  const graph = readJobGraph(workspace, name) ?? { tasks: [] };
  if (flags.json) {
    const tasks = graph.tasks.map((task) => {
      const { outcome, report, repairs } = readTaskRecord(workspace, task.unit) ?? {};
      return { ...task, outcome, repairs, report };
    });
    printJson({ ...result, tasks });
  } else {
    const top = plain(renderResult({ ...result, warnings: [] }).trimEnd());
    print(renderJob(workspace, graph, top));
  }
  return EXIT_CODES[result.status];
}
