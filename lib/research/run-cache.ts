import { join } from "node:path";
import type { HostTool } from "../pi/tool.ts";
import { keyOf, readRecord, writeRecord } from "../store/files.ts";
import { sortedJson } from "../text.ts";

/** The tool, with each successful answer kept in `folder` for later calls, workers and resumes. Failures are not kept. */
export function withRunCache(tool: HostTool, folder: string): HostTool {
  return {
    ...tool,
    run: (input, signal) => remember(folder, [tool.name, sortedJson(input)], () => tool.run(input, signal)),
  };
}

/** The answer that `folder` holds for `key`, or else what `find` returns, which is then kept. */
export async function remember<Answer>(folder: string, key: unknown, find: () => Promise<Answer>): Promise<Answer> {
  const path = join(folder, `${keyOf(key)}.json`);
  const kept = readRecord<{ answer: Answer }>(path);
  if (kept) return kept.answer;
  const answer = await find();
  writeRecord(path, { answer });
  return answer;
}
