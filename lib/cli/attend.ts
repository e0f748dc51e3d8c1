import type { RunOptions } from "../driver/run-unit.ts";
import { nextStep } from "../store/next-step.ts";
import { exitCodeOf, type RunResult, renderResult } from "../store/result.ts";
import { readUnit } from "../store/units.ts";
import { openWorkspace, type Workspace } from "../store/workspace.ts";
import { plain } from "../text.ts";
import { JSON_FLAG } from "./command.ts";
import { announceStart, DETACH_FLAG } from "./detach.ts";
import { print, printJson } from "./output.ts";
import { showProgress } from "./progress.ts";
import { cancelOnSignals } from "./signals.ts";

export const RUN_FLAGS = { land: { help: "land the unit if it ends VERIFIED" }, ...DETACH_FLAG, ...JSON_FLAG } as const;

/** Narrates a run of a unit, prints its result, and returns the exit code. */
export async function attendRun(
  workspace: Workspace,
  name: string,
  flags: { land?: boolean; json?: boolean },
  start: (options: RunOptions) => Promise<RunResult | "steered">,
): Promise<number> {
  const land: RunOptions["land"] = async (run) =>
    (await import("../job/run/landing.ts")).landInRun(workspace, run, name, { holdsLocks: true });
  const progress = await showProgress();
  const result = await start({
    signal: cancelOnSignals(),
    listener: (event) => progress.tell(name, event),
    onStart() {
      announceStart("unit", name, flags.json);
      // Loaded now, while the model thinks.
      if (flags.land) void import("../job/run/landing.ts");
    },
    land: flags.land ? land : undefined,
  }).finally(progress[Symbol.dispose]);

  if (result === "steered") {
    print(
      flags.json
        ? JSON.stringify({ unit: name, steered: true })
        : `${name} is running, and will read that after its current turn.`,
    );
    return 0;
  }
  if (flags.json) printJson(result);
  else
    print(
      plain(renderResult({ ...result, warnings: [], hint: nextStep(readUnit(workspace, name), result) }).trimEnd()),
    );
  return exitCodeOf(result);
}

/** For the `onError` of a command whose first argument is the unit. */
export async function noteRefusal(error: unknown, [name = ""]: string[], { onlyIfKnown = false } = {}): Promise<void> {
  const workspace = openWorkspace();
  if (onlyIfKnown && !readUnit(workspace, name)) return;
  const { recordRefusal } = await import("../store/refusals.ts");
  await recordRefusal(workspace, name, error);
}
