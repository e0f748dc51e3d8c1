import { type Change, NO_CHANGE, parseChange } from "./change.ts";
import { harmlessEdits } from "./harmless-edits.ts";
import { describeNew, judge } from "./judge.ts";
import { readLog } from "./read-log.ts";
import type { Report } from "./report.ts";
import { findCheckEdits } from "./steps/controls.ts";
import type { Allowances, Failure, Judgement, StepLog } from "./types.ts";
import { findWeakenedTests } from "./weakened-diff.ts";

export interface SavedLogs {
  base: StepLog;
  head: StepLog;
  command?: string;
  /** The text of `git diff -M`. */
  diff?: string;
  allow?: Allowances;
}

/** Judges two saved logs, with no repository. */
export async function compareLogs(logs: SavedLogs): Promise<Judgement> {
  const { command = "", allow = { own: [], testRemoval: false } } = logs;
  const change = logs.diff === undefined ? NO_CHANGE : parseChange(logs.diff);
  const [base, head] = [await readLog(logs.base), await readLog(logs.head)];
  const judgement = judge({ command, base, head, change, allow, strict: false });
  const weakened = [...editsToCheck(command, base, change, allow), ...findWeakenedTests(change, allow)];
  if (weakened.length === 0) return judgement;
  const newFailures = [...weakened, ...judgement.newFailures];
  return {
    verdict: "fail",
    reason: describeNew(newFailures),
    newFailures,
    fixed: [],
    stillFailing: judgement.stillFailing,
  };
}

/** With no repository, the log tells which tools ran, and the hunks stand in for the files. */
function editsToCheck(command: string, base: Report, { files }: Change, { own }: Allowances): Failure[] {
  const commands = [command, ...base.tools.filter((tool) => tool !== "tap")].filter(Boolean);
  const scripts = base.other.scripts.filter((script) => /^[\w./-]+(?: [^'"`()<>]*)?$/.test(script));
  const side = (mark: "-" | "+") => (path: string) => {
    const file = files.find((file) => (mark === "-" ? file.oldPath : file.path) === path);
    if (!file || file.status === (mark === "-" ? "added" : "deleted")) return undefined;
    const lines = file.hunks.flat().filter((line) => line[0] === mark || line[0] === " ");
    return standIn(
      path,
      lines.map((line) => line.slice(1)),
    );
  };
  const touched = new Set(files.flatMap(({ oldPath, path }) => [oldPath, path]));
  return findCheckEdits({
    commands: [...commands, ...scripts],
    changedPaths: [...touched.difference(harmlessEdits({ files }))],
    readBase: side("-"),
    readHead: side("+"),
    own,
  });
}

/** Makes a part of a manifest parse, so that an edit to a script or a tool's section is told from any other. */
function standIn(path: string, lines: string[]): string {
  const text = lines.join("\n");
  if (!path.endsWith("package.json") || /^\{.*\}$/s.test(text.trim())) return text;
  const pairs = lines.flatMap((line) => /^\s*("[^"\\]+": *"(?:[^"\\]|\\["\\])*")/.exec(line)?.[1] ?? []);
  // A version range is a dependency, which may share its name with a script.
  return `{"scripts":{${pairs.filter((pair) => !/": *"[\^~]?\d/.test(pair)).join()}}}`;
}
