import { join } from "node:path";
import { readIfPresent, writeRecord } from "../../store/files.ts";
import { runFiles } from "../../store/run-files.ts";
import { latestSession } from "../../store/sessions.ts";
import type { Workspace } from "../../store/workspace.ts";
import { ATTESTATION_FILE, attest } from "../attestation.ts";
import type { StrictSpec } from "../types.ts";

interface SessionEntry {
  message?: { role: string; content: string | { text?: string }[] };
}

/** Whether pi's own record of the conversation holds every byte of the spec. The proof goes beside the run's result. */
export function receivedSpec(workspace: Workspace, unit: string, taskId: string, spec: StrictSpec): boolean {
  const session = latestSession(workspace, unit);
  const entries = Bun.JSONL.parseChunk((session && readIfPresent(session)) || "").values as SessionEntry[];
  const received = entries.flatMap(({ message }) => {
    if (message?.role !== "user") return [];
    return typeof message.content === "string" ? message.content : message.content.map(({ text }) => text ?? "");
  });
  const attestation = attest(spec, taskId, received);
  writeRecord(join(runFiles(workspace, unit).folder, ATTESTATION_FILE), attestation);
  return attestation.missing.length === 0;
}
