import { join } from "node:path";
import { UserError } from "../errors.ts";
import { loadAgents } from "../job/agents/catalog.ts";
import type { Agent, UserFolders } from "../job/types.ts";
import type { HandoffSettings } from "./settings.ts";
import type { HandoffTask } from "./task.ts";

export interface TaskAgents {
  worker: Agent;
  /** Present exactly when the task has a gate. It is read-only, and so never the worker. */
  gate?: Agent;
}

/**
 * Who does the task: the preferred agent if it has the right role, else the project's first profile that has,
 * else a preset. A preferred agent whose file is faulty is an error, since another would quietly drop its model and rules.
 */
export function chooseAgents(
  task: HandoffTask,
  root: string,
  settings: HandoffSettings,
  user: UserFolders,
): TaskAgents {
  const { agents, unusable } = loadAgents({ ...user, repository: root }, "handoff", settings.agentsDir);
  const profiles = [...agents.values()].filter((agent) => agent.path.startsWith(join(root, settings.agentsDir, "/")));
  const cannotUse = (name: string) =>
    new UserError(
      `The agent ${name} cannot be used.`,
      unusable.get(name) ?? "Its profile has the wrong acceptanceRole.",
    );

  const choose = (writes: boolean, preset: string, preferred = ""): Agent => {
    if (unusable.has(preferred)) throw cannotUse(preferred);
    const candidates = [
      agents.get(preferred),
      ...profiles.toSorted((a, b) => a.name.localeCompare(b.name)),
      agents.get(preset),
    ];
    const agent = candidates.find((candidate) => candidate && (candidate.kind === "writer") === writes);
    if (!agent) throw cannotUse(preset);
    return agent;
  };

  const writes = task.role === "writer";
  return {
    worker: choose(writes, writes ? "builder" : task.type === "REVIEW" ? "reviewer" : "scout", task.preferredAgent),
    gate: task.gate && choose(false, task.gate.type === "review-after" ? "reviewer" : "planner"),
  };
}
