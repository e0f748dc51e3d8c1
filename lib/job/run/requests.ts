import type { Settings } from "../../config/setting-table.ts";
import { postMessage, takeMessages } from "../../store/inbox.ts";
import type { Run } from "../../store/run.ts";
import { runFiles } from "../../store/run-files.ts";
import type { Workspace } from "../../store/workspace.ts";
import type { Ledger } from "./ledger.ts";

/** The user's `continue`, on one task or on the whole job. */
export interface ContinueRequest {
  taskId?: string;
  prompt?: string;
  fresh?: boolean;
  overrides?: Partial<Settings>;
}

const PREFIX = "gaffer-job-request:";

/** Hands a request to a live job. False if the job takes no more. */
export function postRequest(workspace: Workspace, job: string, request: ContinueRequest): boolean {
  return postMessage(runFiles(workspace, job), PREFIX + JSON.stringify(request));
}

/** A plain message, as any live run may be sent, is for the whole job. */
export function takeRequests(workspace: Workspace, job: string): ContinueRequest[] {
  return takeMessages(runFiles(workspace, job)).map((text) =>
    text.startsWith(PREFIX) ? JSON.parse(text.slice(PREFIX.length)) : { prompt: text },
  );
}

/** Does what the user asks. A task that is named gets a new allowance of repairs and of money. */
export function obey(ledger: Ledger, run: Run, { taskId, prompt, fresh, overrides }: ContinueRequest): void {
  if (taskId === undefined) {
    const steer = (id: string, text: string): boolean => postMessage(runFiles(ledger.workspace, ledger.unit(id)), text);
    const told = prompt ? ledger.inState("running").filter(({ id }) => steer(id, prompt)) : [];
    const stuck = ledger.inState("held", "failed", "cancelled");
    if (prompt && told.length + stuck.length === 0) run.warn(`No task runs or is stuck, so none was told: ${prompt}`);
    for (const { id } of stuck) ledger.requeue(id, { prompt, fresh }, { cost: 0 });
  } else if (ledger.hasLanded(taskId)) {
    run.warn(`${ledger.unit(taskId)} has landed, so it cannot be continued.`);
  } else {
    const kept = { ...ledger.record(taskId).overrides, ...overrides };
    ledger.reopen(taskId, { prompt, fresh }, { overrides: kept, repairs: 0, cost: 0 });
  }
}
