#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { resolve } from "node:path";
import { defineCommand, JSON_FLAG, runCommand } from "../lib/cli/command.ts";
import { DETACH_FLAG, detach, shouldDetach } from "../lib/cli/detach.ts";
import { print, printJson } from "../lib/cli/output.ts";
import { hidePassword } from "../lib/cluster/hide-password.ts";
import { chooseRemote, LOCAL_FLAG, lastPosting, QUEUE_FLAGS } from "../lib/cluster/remote.ts";
import { SETTING_ENTRIES } from "../lib/config/setting-table.ts";
import { UserError } from "../lib/errors.ts";

/** These belong to single tasks, and so to the job file. */
const TASK_SETTINGS = ["own", "read", "maxTools", "maxTurns"];

export const command = defineCommand({
  name: "run",
  usage: "[job]",
  details: `The job is a JSON file of gaffer, pinata or pi-squad; with --resume, also a job's name. Each task is the unit
<job>-<task>. Here --timeout and --max-cost limit the whole job.
Exits 0 if it succeeded, 1 if a task failed or was rejected, 2 if it is invalid, and 3 if it was cancelled.`,
  example: "gaffer run gift-cards.json --land",
  flags: {
    check: { help: "validate it and print its graph; no model is called" },
    mermaid: { help: "validate it and print its graph as a Mermaid flowchart" },
    agents: { help: "list the agents that a job can use" },
    land: { help: "land all of it if every task succeeds" },
    resume: { help: "go on without redoing finished tasks" },
    name: { placeholder: "NAME", help: "the job's name, instead of its file's" },
    cwd: { placeholder: "DIR", help: "the repository to work on" },
    sha256: { placeholder: "HASH", help: "the hash of a strict pi-squad spec, as --check prints it" },
    context: { placeholder: "FILE", help: "a pi session that tasks with inheritContext start from" },
    ...QUEUE_FLAGS,
    ...LOCAL_FLAG,
    ...DETACH_FLAG,
    ...JSON_FLAG,
  },
  settings: SETTING_ENTRIES.map(([key]) => key).filter((key) => !TASK_SETTINGS.includes(key)),
  errorExitCode: 2,
  async run({ args: [source], flags, settingFlags, argv }) {
    hidePassword(flags.queue);
    if (shouldDetach(flags)) return detach("run", argv);
    const { checkJob, findResumable, loadJob, readOptions, workspaceOf } = await import("../lib/cli/job-source.ts");

    if (flags.agents) {
      const { renderAgents } = await import("../lib/cli/agent-list.ts");
      const { loadAgents } = await import("../lib/job/agents/catalog.ts");
      const { checkoutRoot } = await import("../lib/job/folders.ts");
      const catalog = loadAgents({ ...readOptions(flags), repository: checkoutRoot(resolve(flags.cwd ?? ".")) });
      if (flags.json)
        printJson({ agents: [...catalog.agents.values()], unusable: Object.fromEntries(catalog.unusable) });
      else print(renderAgents(catalog));
      return 0;
    }
    if (source === undefined) throw new UserError("No job was named.", "Give its file: gaffer run job.json");
    if (flags.check || flags.mermaid) {
      await checkJob(source, flags);
      return 0;
    }

    const given = { flags: settingFlags(), context: flags.context };
    const { attendJob } = await import("../lib/cli/job.ts");
    const { resumeJob, runJob } = await import("../lib/job/run/run-job.ts");
    if (flags.resume) {
      const { workspace, name, revised } = await findResumable(source, flags);
      const unitOptions = await chooseRemote(flags, lastPosting(workspace, name))?.connect();
      return attendJob(workspace, name, flags, (options) =>
        resumeJob(workspace, name, { revised }, { ...options, ...given, unitOptions }),
      );
    }
    const job = await loadJob(source, flags);
    const workspace = workspaceOf(job);
    const unitOptions = await chooseRemote(flags)?.connect();
    return attendJob(workspace, job.name, flags, (options) =>
      runJob(workspace, job, { ...options, ...given, unitOptions }),
    );
  },
});

if (import.meta.main) await runCommand(command);
