import type { Settings } from "../../config/setting-table.ts";
import { asMustPass } from "../../gate/run/strict-checks.ts";
import type { HostTool } from "../../pi/tool.ts";
import { findUrls } from "../../research/mentions.ts";
import { RESEARCH_TOOLS } from "../../research/tool-names.ts";
import { jobFile } from "../../store/jobs.ts";
import type { Profile, StrictCheck } from "../../store/units.ts";
import type { Workspace } from "../../store/workspace.ts";
import { modelCandidates } from "../models.ts";
import { taskLimits } from "../task.ts";
import type { Agent, Task } from "../types.ts";
import type { Plan } from "./plan.ts";

/** In a larger job a writer's worktree goes back to the pool after each run, so that concurrency bounds the disk too. */
const MOST_TASKS_WITH_KEPT_WORKTREES = 16;

/** The settings for whatever the job runs in a worktree. */
export function jobSettings({ job, settings, flags }: Plan, checks: StrictCheck[] = []): Settings {
  const { setup, passEnv } = job.config;
  return {
    ...settings,
    setup: flags.setup ?? (setup === false ? "" : (setup ?? settings.setup)),
    passEnv: [...settings.passEnv, ...passEnv],
    // A landing runs each list of checks as one command.
    checkTimeout: Math.max(settings.checkTimeout, timeFor(checks), timeFor(job.integratedChecks)),
  };
}

export function settingsFor(plan: Plan, task: Task): Settings {
  const { job, settings } = plan;
  const { taskMs, maxTurns, maxToolCalls, costUsd } = taskLimits(job, task);
  const [choice] = modelCandidates(job, task, settings);
  // Evidence is about the task's own tree, so the landing asks for it again only if nothing else checks the task.
  const checks = task.checks.length + task.verify.length > 0 ? task.checks : checksOf(task);
  const writes = task.kind === "writer";
  return {
    ...jobSettings(plan, checks),
    verify: writes ? [...task.verify, ...settings.verify] : [],
    mustPass: writes ? [...asMustPass(checks), ...settings.mustPass] : [],
    own: task.ownership?.map(asLiteralGlob) ?? settings.own,
    read: [...task.read, ...settings.read],
    model: choice?.model,
    thinking: choice?.thinking ?? settings.thinking,
    timeout: taskMs,
    maxTurns,
    maxTools: maxToolCalls,
    maxCost: costUsd ?? (plan.flags.maxCost ? undefined : settings.maxCost),
  };
}

export function profileFor({ job, settings, context }: Plan, task: Task): Profile {
  const agent = job.agents[task.agent] as Agent;
  const [, ...spares] = modelCandidates(job, task, settings);
  return {
    role: task.kind,
    instructions: agent.prompt,
    tools: agent.tools,
    require: [...agent.requires, ...(task.qaOf ? (["verdict"] as const) : [])],
    offer: ["brief", "findings", "blockers"],
    checks: checksOf(task),
    fallbackModels: spares.flatMap(({ model, thinking }) => (model ? [thinking ? `${model}:${thinking}` : model] : [])),
    context: task.inheritContext ? context : undefined,
    // pi-squad gives design and testing to agents that could write.
    mayChangeNothing: job.format !== "gaffer",
    releaseWorktree: job.tasks.length > MOST_TASKS_WITH_KEPT_WORKTREES,
  };
}

/** For the researcher, and for an agent that names them. A job's workers share their answers. */
export async function researchToolsFor(workspace: Workspace, { job, settings }: Plan, task: Task): Promise<HostTool[]> {
  const { name, tools } = job.agents[task.agent] as Agent;
  const wanted = Object.values(RESEARCH_TOOLS).filter((tool) => name === "researcher" || tools.includes(tool));
  if (wanted.length === 0) return [];
  const { researchTools } = await import("../../research/tools.ts");
  const written = [task.prompt, ...task.context, ...task.instructions].join("\n");
  // A planner's words are a model's, and may not open a private address.
  const userUrls = findUrls(job.format === "gaffer" ? written : (job.goal ?? ""));
  const runCache = jobFile(workspace, job.name, "research");
  const all: HostTool[] = Object.values(researchTools({ project: job.repository, settings, userUrls, runCache }));
  return all.filter((tool) => wanted.includes(tool.name));
}

export function checksOf(task: Task): StrictCheck[] {
  return task.kind === "writer" ? [...task.checks, ...task.evidenceChecks] : [];
}

function timeFor(checks: StrictCheck[]): number {
  return Math.sumPrecise(checks.map(({ timeoutMs }) => timeoutMs));
}

/** A job's `app/[id].tsx` owns that file, and not `app/i.tsx`. */
function asLiteralGlob(path: string): string {
  return path.replace(/[*?[\]{}]|^!/g, "\\$&");
}
