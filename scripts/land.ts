#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { defineCommand, JSON_FLAG, runCommand } from "../lib/cli/command.ts";
import { narrate, print, printJson } from "../lib/cli/output.ts";
import { UserError } from "../lib/errors.ts";
import type { LandOptions } from "../lib/land/landing.ts";
import { favourQuickStart } from "../lib/process/quick-start.ts";
import { openWorkspace } from "../lib/store/workspace.ts";

const NARRATION = { checks: "Checking the result...", waiting: "Waiting for a turn...", landing: undefined };

export const command = defineCommand({
  name: "land",
  usage: "[unit...]",
  details:
    "Checks given here, or in VERIFY_CMD, run as well as the units' own.\n" +
    "Exits 4 if a check fails or is inconclusive, and 1 on any other refusal.",
  example: 'gaffer land fix-login --subject "Reject empty passwords"',
  flags: {
    all: { help: "land every VERIFIED unit" },
    partial: { help: "of a job that has not succeeded, land the tasks that have" },
    subject: { placeholder: "TEXT", help: "the commit's subject (SUBJ)" },
    body: { placeholder: "TEXT", help: "the commit's body (BODY)" },
    squash: { help: "make one commit of all the units and those that they are stacked on" },
    "dry-run": { help: "merge and check, but change nothing" },
    uncommitted: { help: "apply the checked change to the working tree, and make no commit" },
    unverified: { help: "waive the own checks of units that are not VERIFIED" },
    undo: { help: "take the last landing back, and restore its units" },
    ...JSON_FLAG,
  },
  settings: ["verify", "mustPass", "setup", "passEnv", "checkTimeout", "serialChecks", "unconfined"],
  async run({ args, flags, settingFlags }) {
    if ([args.length > 0, flags.all, flags.undo].filter(Boolean).length !== 1) {
      throw new UserError("Give the names of units, or --all, or --undo.", "See which units there are: gaffer status");
    }
    favourQuickStart();
    const workspace = openWorkspace();
    const { cancelOnSignals } = await import("../lib/cli/signals.ts");
    const { renderLanding, renderUndoing } = await import("../lib/cli/landing.ts");
    const signal = cancelOnSignals();
    const dryRun = flags["dry-run"] ?? false;

    if (flags.undo) {
      const { undoLanding } = await import("../lib/land/undo.ts");
      const undoing = await undoLanding(workspace, signal, dryRun);
      if (flags.json) printJson(undoing);
      else print(renderUndoing(undoing, dryRun));
      return 0;
    }

    const { isRefusal } = await import("../lib/land/landing.ts");
    const { byJob, finishedWriters, landNames } = await import("../lib/job/run/landing.ts");
    const { readyUnits } = await import("../lib/land/ready.ts");
    const untold = new Map(Object.entries(NARRATION));
    const options: LandOptions = {
      signal,
      dryRun,
      overrides: settingFlags(),
      unverified: flags.unverified,
      uncommitted: flags.uncommitted,
      squash: flags.squash,
      subject: flags.subject ?? (process.env.SUBJ || undefined),
      body: flags.body ?? (process.env.BODY || undefined),
      onActivity(activity) {
        const text = untold.get(activity);
        if (text && untold.delete(activity)) narrate(text);
      },
    };
    const named = flags.all ? byJob(workspace, await readyUnits(workspace, options)) : args;
    const names = flags.partial ? named.flatMap((name) => finishedWriters(workspace, name)) : named;
    const landings = await landNames(workspace, names, options);
    if (flags.json) printJson(landings);
    else print(landings.map(renderLanding).join("\n") || "No unit is ready to land.");
    return Math.max(0, ...landings.filter(isRefusal).map(({ exitCode }) => exitCode));
  },
});

if (import.meta.main) await runCommand(command);
