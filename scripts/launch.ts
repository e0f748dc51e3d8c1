#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { statSync } from "node:fs";
import { attendRun, noteRefusal, RUN_FLAGS } from "../lib/cli/attend.ts";
import { defineCommand, runCommand } from "../lib/cli/command.ts";
import { detach, shouldDetach } from "../lib/cli/detach.ts";
import { PROMPT_FLAGS, promptPath, readPrompt } from "../lib/cli/prompt.ts";
import { hidePassword } from "../lib/cluster/hide-password.ts";
import { chooseRemote, QUEUE_FLAGS } from "../lib/cluster/remote.ts";
import { SETTING_ENTRIES } from "../lib/config/setting-table.ts";
import { loadSettings } from "../lib/config/settings.ts";
import { UserError } from "../lib/errors.ts";
import { favourQuickStart } from "../lib/process/quick-start.ts";
import { checkUnitName } from "../lib/store/units.ts";
import { openWorkspace } from "../lib/store/workspace.ts";

export const command = defineCommand({
  name: "launch",
  usage: "<unit> [prefix]",
  details:
    "The prompt comes from -m, -f or $PI_WORK/<unit>.txt. The branch is <prefix>/pi-<unit>, with the prefix fix.",
  example: 'gaffer launch empty-cart -m "In src/cart.ts, make total([]) return 0" --verify "npm test" --land',
  flags: {
    ...PROMPT_FLAGS,
    edits: { placeholder: "FILE", help: "JSON list of exact edits to apply without a model" },
    ...RUN_FLAGS,
    ...QUEUE_FLAGS,
  },
  settings: SETTING_ENTRIES.map(([key]) => key),
  onError: noteRefusal,
  async run({ args: [name = "", prefix], flags, settingFlags, argv }) {
    hidePassword(flags.queue);
    if (shouldDetach(flags)) return detach("launch", argv);
    favourQuickStart();
    checkUnitName(name);
    if (prefix && statSync(prefix, { throwIfNoEntry: false })?.isFile()) {
      const hint = "A flag takes one value: repeat it for each file, and quote a glob.";
      throw new UserError(`${prefix} is a file, but stands where the branch's prefix belongs.`, hint);
    }
    const workspace = openWorkspace();
    const { launchUnit } = await import("../lib/driver/launch.ts");
    const settings = loadSettings(workspace.root, settingFlags());
    const edits = flags.edits ? (await import("../lib/config/edits.ts")).readEditsFile(flags.edits) : undefined;
    const path = promptPath(workspace, name);
    const task =
      (await readPrompt(flags, path)) ?? (edits && (await import("../lib/driver/exact-edits.ts")).taskOfEdits(edits));
    if (!task) throw new UserError(`There is no prompt for ${name}.`, `Give -m TEXT or -f FILE, or write ${path}.`);
    const launch = { name, prefix, task, settings, edits };
    const perform = chooseRemote(flags)?.perform;
    return attendRun(workspace, name, flags, (options) => launchUnit(workspace, launch, { ...options, perform }));
  },
});

if (import.meta.main) await runCommand(command);
