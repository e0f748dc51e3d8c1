#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { defineCommand, runCommand } from "../lib/cli/command.ts";
import { narrate, print, printJson } from "../lib/cli/output.ts";
import { SETTING_ENTRIES, type Settings } from "../lib/config/setting-table.ts";
import { hasChecks, loadSettings } from "../lib/config/settings.ts";
import { UserError } from "../lib/errors.ts";
import { openWorkspace } from "../lib/store/workspace.ts";
import { oneLine, plain } from "../lib/text.ts";

export const command = defineCommand({
  name: "handoff",
  usage: "",
  details:
    "Does each PENDING task in the checkout's tasks.json, and writes the report there. The change arrives uncommitted.\n" +
    "With --once it exits 0 if the task is COMPLETE or none waits, and 1 otherwise.",
  example: 'gaffer handoff --verify "npm test"',
  flags: {
    init: { help: "create tasks.json, its settings and the work log, where they are missing" },
    once: { help: "serve the task that waits, if any, and exit" },
    land: { help: "deliver each change as a commit" },
    json: { help: "print each ending as JSON" },
  },
  // The task gives the scope, and the checkout the base.
  settings: SETTING_ENTRIES.map(([key]) => key).filter((key) => key !== "own" && key !== "base"),
  async run({ flags: { init, once = false, land = false, json }, settingFlags }) {
    const workspace = openWorkspace();
    const { git } = await import("../lib/git/git.ts");
    const root = await git(process.cwd(), ["rev-parse", "--show-toplevel"]);
    if (init) {
      const touched = (await import("../lib/handoff/init.ts")).initHandoff(root);
      if (json) printJson({ touched });
      else print(touched.length > 0 ? plain(`Set up ${touched.join(", ")}. Next: gaffer handoff`) : "Nothing changed.");
      return 0;
    }

    const currentSettings = (): Settings => loadSettings(workspace.root, settingFlags());
    if (!hasChecks(currentSettings()) && land) throw new UserError("--land needs a check.", "Give --verify CMD.");
    (await import("../lib/handoff/queue.ts")).requireQueueFile(root);
    const { watchQueue } = await import("../lib/handoff/watcher.ts");
    const signal = (await import("../lib/cli/signals.ts")).cancelOnSignals();
    const progress = await (await import("../lib/cli/progress.ts")).showProgress();
    const endings = watchQueue(root, {
      workspace,
      signal,
      once,
      land,
      loadSettings: currentSettings,
      onWatching: () => once || narrate(plain(`Watching ${root}/tasks.json. Ctrl-C stops.`)),
      onProblem: (text) => progress.note(text, true),
      listener: (unit, event) => progress.tell(unit, event),
    });

    let last: string | undefined;
    for await (const ending of endings) {
      progress[Symbol.dispose]();
      last = ending.status;
      if (json) printJson(ending);
      else print(`${oneLine(ending.task_id, 200)} ${ending.status}: ${oneLine(ending.error || ending.result, 400)}`);
    }
    if (signal.aborted) return 130;
    if (!last) narrate("No task is PENDING.");
    return !last || last === "COMPLETE" ? 0 : 1;
  },
});

if (import.meta.main) await runCommand(command);
