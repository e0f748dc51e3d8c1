import { paragraphs } from "../text.ts";
import { type HandoffSettings, readContextFiles } from "./settings.ts";
import type { HandoffTask } from "./task.ts";

/** The project's own guidance for every agent. The work log is left out: it only grows, and changes with each task. */
export function projectGuidance(root: string, settings: HandoffSettings): string {
  const logHeading =
    settings.workLog && new RegExp(`^ *##[ \\t\\d.]+${RegExp.escape(settings.workLog.heading)}(?!\\w)`, "im");
  const sections = readContextFiles(root, settings).map(({ path, text }) => {
    const [guidance = ""] = logHeading ? text.split(logHeading) : [text];
    return guidance.trim() && `<guidance path="${path}">\n${guidance.trim()}\n</guidance>`;
  });
  return paragraphs(...sections);
}

/** It starts with the instruction, whose first line may become a commit's subject. */
export function taskPrompt({ instruction, acceptance, workingDir, planRef, role, scope }: HandoffTask): string {
  return paragraphs(
    instruction,
    ["Acceptance criteria:", ...acceptance.map((criterion) => `- ${criterion}`)].join("\n"),
    workingDir !== "." && `The task's folder is ${workingDir}: run its commands there.`,
    role === "read-only" && `It concerns: ${scope.join(", ")}`,
    planRef && `It belongs to this plan: ${planRef}`,
  );
}

export function consultPrompt(task: HandoffTask): string {
  return paragraphs(
    "Advise the worker who will do the task below: how to go about it, and what could go wrong.",
    `Your advice is asked because: ${task.gate?.reason}`,
    `<task>\n${taskPrompt(task)}\n\nIt may change only: ${task.scope.join(", ")}\n</task>`,
  );
}

export function adviceSection(advice: string): string {
  return `A consultant has read the code, and advises:\n<advice>\n${advice}\n</advice>`;
}

export function reviewPrompt(task: HandoffTask): string {
  return paragraphs(
    "Review the change that was made for the task below.",
    `Your review is asked because: ${task.gate?.reason}`,
    `<task>\n${taskPrompt(task)}\n</task>`,
  );
}
