import { readdirSync, statSync } from "node:fs";
import { extname, join, parse } from "node:path";
import { quote } from "../../config/problems.ts";
import { readTextFile } from "../../config/text-file.ts";
import { describeError } from "../../errors.ts";
import { REFERENCES } from "../folders.ts";
import type { Agent, Folders } from "../types.ts";
import { type Definition, readHandoffProfile, readPinataAgent, readSquadAgent } from "./definitions.ts";

/** The tool whose format a definition, or a job, is written in. gaffer's own is pinata's. */
export type Family = "pinata" | "squad" | "handoff";

/** No name is in both maps. */
export interface Catalog {
  agents: Map<string, Agent>;
  /** Why each disabled or faulty definition cannot be used. It hides any that it would have replaced. */
  unusable: Map<string, string>;
}

interface Shelf {
  family?: Family;
  origin: Agent["origin"];
  folder: string;
}

const MAX_DEFINITION_BYTES = 256 * 1024;
const RESERVED = ["scout", "builder", "reviewer"];
/** Finds the name in a file too faulty to parse, so that the agent it would replace does not quietly stand in. */
const STATED_NAME = /(?:^name|"name")[ \t]*:[ \t]*["']?([\w.-]+)/im;
const FORMATS = {
  pinata: { extension: ".md", read: readPinataAgent },
  squad: { extension: ".json", read: readSquadAgent },
  handoff: { extension: ".md", read: readHandoffProfile },
};

/**
 * Every agent, as a job of `family` sees them. Definitions in that family's format replace presets, and the
 * repository's replace personal ones. Other formats only add names: pi-squad installs a `planner` that can write,
 * which must not turn up in a job that counts on a read-only one.
 */
export function loadAgents(folders: Folders, family: Family = "pinata", profilesDir = ".pi/agents"): Catalog {
  const shelves: Shelf[] = [
    { family: "handoff", origin: "personal", folder: join(folders.piAgent, "agents") },
    { family: "squad", origin: "personal", folder: join(folders.home, ".pi/squad/agents") },
    { family: "pinata", origin: "personal", folder: join(folders.piAgent, "pinata/agents") },
    { family: "handoff", origin: "repository", folder: join(folders.repository, profilesDir) },
    { family: "squad", origin: "repository", folder: join(folders.repository, ".pi/squad/agents") },
    { family: "pinata", origin: "repository", folder: join(folders.repository, ".pi/pinata/agents") },
  ];
  const weakestFirst: Shelf[] = [
    ...shelves.filter((shelf) => shelf.family !== family),
    { origin: "preset", folder: join(REFERENCES, "agents") },
    ...shelves.filter((shelf) => shelf.family === family),
  ];
  const catalog: Catalog = { agents: new Map(), unusable: new Map() };
  for (const [name, found] of new Map(weakestFirst.flatMap((shelf) => [...readShelf(shelf)]))) {
    if (typeof found === "string") catalog.unusable.set(name, found);
    else catalog.agents.set(name, found);
  }
  return catalog;
}

/** By name, each agent in one folder, or the reason that it cannot be used. */
function readShelf(shelf: Shelf): Map<string, Agent | string> {
  const found = new Map<string, Agent | string>();
  if (!statSync(shelf.folder, { throwIfNoEntry: false })?.isDirectory()) return found;
  const { extension, read } = FORMATS[shelf.family ?? "pinata"];
  for (const file of readdirSync(shelf.folder).sort()) {
    if (file.startsWith(".") || extname(file).toLowerCase() !== extension) continue;
    const path = join(shelf.folder, file);
    let text = "";
    try {
      text = readTextFile(path, MAX_DEFINITION_BYTES);
      const definition = read(text, path);
      const { disabled: _, ...fields } = definition;
      const refusal = refuse(definition, path, shelf, found.has(fields.name));
      found.set(fields.name, refusal ?? { ...fields, origin: shelf.origin, path });
    } catch (error) {
      found.set(STATED_NAME.exec(text)?.[1] ?? parse(file).name, describeError(error).replace(/\s*\n\s*/g, " "));
    }
  }
  return found;
}

function refuse({ name, disabled }: Definition, path: string, shelf: Shelf, isTaken: boolean): string | undefined {
  if (isTaken) return `Two files in ${shelf.folder} define ${quote(name)}. Rename one.`;
  if (disabled) return `${path} disables it. Remove "disabled" there.`;
  if (shelf.family === "pinata" && RESERVED.includes(name)) return `${path} takes a preset's name. Rename it.`;
  return undefined;
}
