#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { attendRun, noteRefusal, RUN_FLAGS } from "../lib/cli/attend.ts";
import { defineCommand, runCommand } from "../lib/cli/command.ts";
import { detach, shouldDetach } from "../lib/cli/detach.ts";
import { PROMPT_FLAGS, promptPath, readPrompt } from "../lib/cli/prompt.ts";
import { hidePassword } from "../lib/cluster/hide-password.ts";
import { chooseRemote, LOCAL_FLAG, lastPosting, QUEUE_FLAGS } from "../lib/cluster/remote.ts";
import { SETTING_ENTRIES } from "../lib/config/setting-table.ts";
import { withPathsFromRoot } from "../lib/config/settings.ts";
import { favourQuickStart } from "../lib/process/quick-start.ts";
import { findJob } from "../lib/store/jobs.ts";
import { openWorkspace } from "../lib/store/workspace.ts";

export const command = defineCommand({
  name: "continue",
  usage: "<unit> [prompt-name] [prefix]",
  details: `The prompt comes from -m, -f or $PI_WORK/<prompt-name>.txt. Without one, an interrupted worker goes on and
finished work is checked again. The unit keeps its branch, and its settings but for those given here.`,
  example: 'gaffer continue empty-cart -m "Also handle a cart that is null"',
  flags: {
    ...PROMPT_FLAGS,
    fresh: { help: "start a new conversation" },
    rebase: { help: "move the work onto the base as it is now; the worker gets only the conflicts" },
    ...RUN_FLAGS,
    ...QUEUE_FLAGS,
    ...LOCAL_FLAG,
  },
  settings: SETTING_ENTRIES.map(([key]) => key).filter((key) => key !== "base"),
  onError: (error, argv) => noteRefusal(error, argv, { onlyIfKnown: true }),
  async run({ args: [name = "", promptName], flags, settingFlags, argv }) {
    hidePassword(flags.queue);
    if (shouldDetach(flags)) return detach("continue", argv);
    favourQuickStart();
    const workspace = openWorkspace();
    const file =
      flags.file ?? (promptName && flags.message === undefined ? promptPath(workspace, promptName) : undefined);
    const prompt = await readPrompt({ message: flags.message, file });
    const continuation = {
      prompt,
      overrides: withPathsFromRoot(settingFlags(), workspace.root),
      fresh: flags.fresh,
      rebase: flags.rebase,
    };
    const { continueUnit } = await import("../lib/driver/continue.ts");
    const inJob = findJob(workspace, name);
    const perform = chooseRemote(flags, lastPosting(workspace, inJob?.job.name ?? name))?.perform;
    if (inJob) {
      const { continueInJob } = await import("../lib/cli/job-continue.ts");
      return continueInJob(workspace, { name, ...inJob }, continuation, flags, { perform });
    }
    return attendRun(workspace, name, flags, (options) =>
      continueUnit(workspace, name, continuation, { ...options, perform }),
    );
  },
});

if (import.meta.main) await runCommand(command);
