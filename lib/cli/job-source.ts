import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { piAgentFolder } from "../config/pi-settings.ts";
import { describeProblem, InvalidFileError } from "../config/problems.ts";
import { describeError, UserError } from "../errors.ts";
import { jobName } from "../job/formats/source.ts";
import { type ReadOptions, readJob } from "../job/read.ts";
import type { Job } from "../job/types.ts";
import { quoteForShell } from "../process/shell-syntax.ts";
import { checkUnitName } from "../store/units.ts";
import { openWorkspace, type Workspace } from "../store/workspace.ts";
import { plain } from "../text.ts";
import { renderMermaid, renderOutline } from "./job-outline.ts";
import { print, printJson, warn } from "./output.ts";

export interface SourceFlags {
  cwd?: string;
  sha256?: string;
  name?: string;
}

export function readOptions({ cwd, sha256 }: SourceFlags): ReadOptions {
  return { currentDir: process.cwd(), home: homedir(), piAgent: piAgentFolder(), cwd, sha256 };
}

export async function loadJob(file: string, flags: SourceFlags): Promise<Job> {
  if (flags.name !== undefined) checkUnitName(flags.name);
  const job = await readJob(file, readOptions(flags));
  return { ...job, name: flags.name ?? job.name };
}

export function workspaceOf({ repository }: Job): Workspace {
  if (existsSync(repository)) return openWorkspace(repository);
  throw new UserError(`There is no folder ${repository}.`, "Correct the job's cwd, or pass --cwd.");
}

/** The job that `--resume` means: one by name, or by its file, which may have been edited. */
export async function findResumable(
  source: string,
  flags: SourceFlags,
): Promise<{ workspace: Workspace; name: string; revised?: Job }> {
  if (!statSync(source, { throwIfNoEntry: false })?.isFile()) {
    const name = /\.json$/i.test(source) ? jobName(source) : source;
    return { workspace: openWorkspace(resolve(flags.cwd ?? ".")), name: flags.name ?? name };
  }
  const [{ readPlan }, { hashOfFile }] = await Promise.all([
    import("../job/run/plan.ts"),
    import("../job/run/open.ts"),
  ]);
  const name = flags.name ?? jobName(source);
  const hash = hashOfFile(source);
  const isPinnedElsewhere = flags.sha256 !== undefined && flags.sha256.toLowerCase() !== hash;
  try {
    const job = await loadJob(source, flags);
    const workspace = workspaceOf(job);
    const plan = readPlan(workspace, name);
    // A glob may match other files by now, so only the layered settings are taken from a file that is unchanged.
    return {
      workspace,
      name,
      revised: plan?.fileHash === hash ? { ...plan.job, path: job.path, config: job.config } : job,
    };
  } catch (error) {
    // An artifact that has drifted, or a glob that now matches nothing, is no fault of a job that is under way.
    if (!(error instanceof UserError) || isPinnedElsewhere) throw error;
    const workspace = openWorkspace(resolve(flags.cwd ?? "."));
    if (readPlan(workspace, name)?.fileHash !== hash) throw error;
    return { workspace, name };
  }
}

/** The answer of `--check` and `--mermaid`. */
export async function checkJob(
  file: string,
  flags: SourceFlags & { json?: boolean; mermaid?: boolean },
): Promise<void> {
  const job = await loadJob(file, flags).catch((error) => {
    const problems = error instanceof InvalidFileError ? error.problems : undefined;
    if (flags.json) printJson({ valid: false, error: describeError(error), problems });
    throw error;
  });
  const { name, format, spec, warnings } = job;
  const extras = Object.entries({ cwd: flags.cwd, name: flags.name, sha256: spec?.sha256 });
  const words = ["gaffer", "run", job.path, ...extras.flatMap(([flag, value]) => (value ? [`--${flag}`, value] : []))];
  const command = words.map(quoteForShell).join(" ");
  if (flags.json && !flags.mermaid) {
    const tasks = job.tasks.map(({ id, agent, kind, after, ownership, review }) => ({
      id,
      agent,
      kind,
      after,
      ownership,
      review,
    }));
    printJson({ valid: true, name, format, sha256: spec?.sha256, command, warnings, tasks });
    return;
  }
  for (const warning of warnings) warn(describeProblem(warning));
  const lines = ["VALID", spec && `sha256: ${spec.sha256}`, renderOutline(job), `Next: ${command}`];
  print(flags.mermaid ? renderMermaid(job) : plain(lines.filter(Boolean).join("\n")));
}
