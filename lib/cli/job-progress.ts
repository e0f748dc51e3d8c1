import { formatDuration } from "../config/setting-kinds.ts";
import type { JobTally } from "../job/run/narration.ts";
import type { OwnEvent } from "../store/events.ts";
import { readRecord } from "../store/files.ts";
import { type Progress, runFiles } from "../store/run-files.ts";
import type { Workspace } from "../store/workspace.ts";
import { table } from "./output.ts";
import { showProgress } from "./progress.ts";
import { formatCost } from "./status.ts";

export interface JobProgress extends Disposable {
  listener(event: OwnEvent): void;
  onProgress(tally: JobTally): void;
}

const REFRESH_MS = 500;
const MOST_ROWS = 12;

/** A line for each task that starts or ends. On a terminal, also a live row for each that runs. */
export async function showJobProgress(workspace: Workspace, name: string): Promise<JobProgress> {
  const progress = await showProgress();
  const isLive = process.stderr.isTTY && process.stderr.columns > 0;
  const progressOf = (run: string): Progress | undefined => readRecord<Progress>(runFiles(workspace, run).progress);
  let state = "";
  let tally: JobTally | undefined;

  const redraw = (): void => {
    if (!isLive || !state) return;
    const { running = [], succeeded, total } = tally ?? {};
    const rows = running.slice(0, MOST_ROWS).map((unit) => {
      const { state = "STARTING", usage, startedAt = Date.now() } = progressOf(unit) ?? {};
      return [unit, state, `${usage?.tools ?? 0} tools`, formatDuration(Date.now() - startedAt)];
    });
    const stage = tally && state.startsWith("RUNNING") ? `${succeeded} of ${total} succeeded` : state;
    const heading = `${name} ${stage}, ${formatCost(progressOf(name)?.usage.cost ?? 0)}`;
    const more = running.length > MOST_ROWS && `  and ${running.length - MOST_ROWS} more`;
    progress.update([heading, table(rows, "  "), more].filter(Boolean).join("\n"));
  };
  const timer = setInterval(redraw, REFRESH_MS);

  return {
    listener(event) {
      if (event.type === "gaffer_note") progress.note(event.text, event.warning);
      if (event.type !== "gaffer_state") return;
      state = event.state;
      if (isLive) redraw();
      else progress.update(`${name} ${state}`);
    },
    onProgress(latest) {
      tally = latest;
      redraw();
    },
    [Symbol.dispose]() {
      clearInterval(timer);
      progress[Symbol.dispose]();
    },
  };
}
