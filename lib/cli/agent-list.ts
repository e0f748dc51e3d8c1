import type { Catalog } from "../job/agents/catalog.ts";
import { oneLine } from "../text.ts";
import { table } from "./output.ts";

/** A table of the agents by name, then the definitions that cannot be used. */
export function renderAgents({ agents, unusable }: Catalog): string {
  const rows = [...agents.values()]
    .sort((a, b) => a.name.localeCompare(b.name))
    .map(({ name, kind, origin, description }) => [oneLine(name), kind, origin, oneLine(description)]);
  const faults = [...unusable].map(([name, reason]) => oneLine(`${name} cannot be used: ${reason}`));
  return [table(rows), ...faults].join("\n");
}
