import type { Settings } from "../config/setting-table.ts";
import { launchUnit } from "../driver/launch.ts";
import type { StartPoint } from "../driver/start-point.ts";
import { Attachments } from "../job/run/attachments.ts";
import type { Agent } from "../job/types.ts";
import type { OwnEvent } from "../store/events.ts";
import { describeFinding, endedWell, type RunResult, renderVerdict } from "../store/result.ts";
import type { Profile } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { paragraphs } from "../text.ts";
import type { RunEvidence } from "./report.ts";

/** What all the runs of one task share. */
export interface Stage {
  workspace: Workspace;
  settings: Settings;
  start: StartPoint;
  guidance: string;
  signal: AbortSignal;
  listener(unit: string, event: OwnEvent): void;
}

export interface AgentRunOrders extends Pick<Profile, "role" | "mayChangeNothing"> {
  unit: string;
  agent: Agent;
  prompt: string;
  /** A change to judge. */
  patch?: string;
}

export interface AgentRun {
  result: RunResult;
  evidence: RunEvidence;
  /** The agent's verdict is that the work may not go on. */
  blocks: boolean;
}

/** pi-handoff's profiles ask for a verdict in these words. */
const BLOCK = /^\W*Verdict\W+BLOCK/im;
const OK = /^\W*Verdict\W+OK\b/im;

/** Runs one agent as a unit of its own. The evidence comes from the run's record; only the words are the agent's. */
export async function runAgent(
  stage: Stage,
  { unit, agent, prompt, patch, role, mayChangeNothing }: AgentRunOrders,
): Promise<AgentRun> {
  const settings: Settings = {
    ...stage.settings,
    ...(role !== "writer" && { verify: [], mustPass: [], own: [] }),
    model: agent.model.model ?? stage.settings.model,
    thinking: agent.model.thinking ?? stage.settings.thinking,
  };
  const profile: Profile = {
    role,
    mayChangeNothing,
    instructions: paragraphs(agent.prompt, stage.guidance),
    tools: agent.tools,
    offer: ["brief"],
    fallbackModels: agent.fallbacks.flatMap(({ model }) => model ?? []),
  };
  const attachments = new Attachments();
  const task = paragraphs(prompt, patch && attachments.patchSection(patch));
  const result = await launchUnit(
    stage.workspace,
    { name: unit, task, settings, profile, start: stage.start },
    { signal: stage.signal, tools: attachments.tools, listener: (event) => stage.listener(unit, event) },
  );

  const words = endedWell(result) ? wordsOf(result) : `${result.outcome}: ${result.summary}`;
  const blocks = role !== "writer" && (result.report?.verdict === "changes_requested" || BLOCK.test(words));
  const isUndecided = role === "reviewer" && !blocks && !result.report?.verdict && !OK.test(words);
  const hasFinished = endedWell(result) && !isUndecided;
  const verdict =
    role === "reviewer" &&
    endedWell(result) &&
    (isUndecided ? "It gave no verdict, which is no approval." : `Verdict: ${blocks ? "BLOCK" : "OK"}`);
  const evidence: RunEvidence = {
    agent: agent.name,
    run_id: unit,
    status: hasFinished ? "COMPLETE" : "ERROR",
    model: result.usage.model ?? "",
    thinking: settings.thinking,
    // Ours comes first, where neither a long answer nor a forged line can displace it.
    result: paragraphs(verdict, role === "writer" && checksOf(result), words),
  };
  return { result, evidence, blocks };
}

function wordsOf({ summary, report }: RunResult): string {
  const brief = report?.brief ?? "";
  return paragraphs(!brief.includes(summary) && summary, report?.findings?.map(describeFinding).join("\n"), brief);
}

function checksOf(result: RunResult): string | false {
  if (result.gate) return renderVerdict(result.gate).join("\n");
  return endedWell(result) && "Gate: none. No check ran; give gaffer one with --verify or gaffer.toml.";
}
