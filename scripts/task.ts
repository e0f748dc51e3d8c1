#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { defineCommand, JSON_FLAG, runCommand } from "../lib/cli/command.ts";
import { DETACH_FLAG, detach, shouldDetach } from "../lib/cli/detach.ts";
import { print, printJson } from "../lib/cli/output.ts";
import { PROMPT_FLAGS, readPrompt } from "../lib/cli/prompt.ts";
import { SETTING_ENTRIES } from "../lib/config/setting-table.ts";
import { loadSettings, settingsFromVariables } from "../lib/config/settings.ts";
import { UserError } from "../lib/errors.ts";
import type { Answer } from "../lib/store/questions.ts";
import { openWorkspace } from "../lib/store/workspace.ts";

const SEE_HELP = "See: gaffer task --help";

export const command = defineCommand({
  name: "task",
  usage: "[text]",
  details: [
    "The text is the request, in which @file inlines a file; with --resume a task's id; with --answer the answer.",
    "The phases are refine, research, grill, compose and critique. Each writes to .pi-tasks/TASK_NNNN.md.",
  ].join("\n"),
  example: 'gaffer task "Let users export their cart as CSV, as in @docs/export.md" --land',
  flags: {
    file: PROMPT_FLAGS.file,
    auto: { help: "split a feature into tasks, and land each in turn" },
    "spec-only": { help: "stop when the spec, or the list of --auto, is written" },
    land: { help: "land the work once it passes" },
    yolo: { help: "take each recommended answer; never accept a failed check" },
    "parallel-research": { help: "run the research workers at the same time" },
    list: { help: "show all tasks and their open questions" },
    resume: { help: "go on with a task, or else with the last unfinished one" },
    unattended: { help: "with --resume: all runs that were in flight, and only those" },
    answer: { placeholder: "ID", help: "answer a question, by its id or its task's" },
    recommended: { help: "with --answer: take the recommended answer" },
    skip: { help: "with --answer: go on without an answer" },
    ...DETACH_FLAG,
    ...JSON_FLAG,
  },
  settings: SETTING_ENTRIES.map(([key]) => key),
  async run({ args: [text], flags, settingFlags, argv }) {
    const modes = (["list", "resume", "answer", "auto"] as const).filter((mode) => flags[mode] !== undefined);
    if (modes.length > 1) throw new UserError(`--${modes[0]} and --${modes[1]} do not go together.`, SEE_HELP);
    for (const [flag, mode] of [
      ["unattended", "resume"],
      ["recommended", "answer"],
      ["skip", "answer"],
    ] as const) {
      if (flags[flag] && !flags[mode]) throw new UserError(`--${flag} needs --${mode}.`, SEE_HELP);
    }
    if (flags["spec-only"] && flags.land)
      throw new UserError("--spec-only leaves nothing to land.", "Give one of them.");
    const workspace = openWorkspace();

    if (flags.list) {
      const tasks = await (await import("../lib/spec/overview.ts")).listTaskOverviews(workspace);
      if (flags.json) printJson(tasks);
      else print((await import("../lib/cli/task-list.ts")).renderTaskList(tasks));
      return 0;
    }
    if (flags.answer !== undefined) {
      const words = await readPrompt({ message: text, file: flags.file });
      const answers: (Answer | "" | false | undefined)[] = [
        words && { kind: "text", text: words },
        flags.recommended && { kind: "accept" },
        flags.skip && { kind: "skip" },
      ];
      const [answer, another] = answers.filter(Boolean);
      if (!answer || another) throw new UserError("--answer needs one answer.", "Give text, --recommended or --skip.");
      const { id, run } = (await import("../lib/cli/questions.ts")).giveAnswer(workspace, flags.answer, answer);
      print(flags.json ? JSON.stringify({ task: run, answered: id }) : `Answered. Next: gaffer monitor ${run}`);
      return 0;
    }

    if (shouldDetach(flags)) return detach("task", argv);
    const overrides = { ...settingsFromVariables(process.env), ...settingFlags() };
    // A bad setting is refused before there is a task.
    loadSettings(workspace.root, overrides);
    const { land, yolo, json, unattended } = flags;
    const orders = {
      overrides,
      land,
      yolo,
      specOnly: flags["spec-only"],
      parallelResearch: flags["parallel-research"],
    };
    const { resumeTasks, startTask } = await import("../lib/cli/task.ts");
    if (flags.resume) return resumeTasks(workspace, text, { orders, json, unattended });
    const request = await readPrompt({ message: text, file: flags.file });
    if (!request) throw new UserError("There is no request.", 'Say what you want: gaffer task "..."');
    return startTask(workspace, request, flags.auto ?? false, { orders, json });
  },
});

if (import.meta.main) await runCommand(command);
