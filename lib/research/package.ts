import { UserError } from "../errors.ts";
import type { HostTool } from "../pi/tool.ts";
import { clip, oneLine } from "../text.ts";
import { findInstalled } from "./packages/installed.ts";
import { findPublished, type RegistryOptions } from "./packages/registry.ts";
import { type Release, typesPackageOf } from "./packages/release.ts";
import { searchRelease } from "./packages/release-index.ts";
import { parseSpecifier, type Specifier } from "./packages/specifier.ts";
import { formatPassages } from "./passage-index.ts";
import type { Passage } from "./passages.ts";
import { RESEARCH_TOOLS } from "./tool-names.ts";

export interface PackageOptions extends RegistryOptions {
  maxBytes?: number;
}

const DEFAULT_OUTPUT_BYTES = 8000;

/** The parts of a package's types and README that match the question, under a line that names the versions read. */
export async function searchPackage(specifier: string, question: string, options: PackageOptions): Promise<string> {
  const { cache, maxBytes = DEFAULT_OUTPUT_BYTES } = options;
  const releases = await findReleases(parseSpecifier(specifier), options);
  const matches = await Promise.all(releases.map((release) => searchRelease(release, question, cache)));

  const types = matches.some(({ hasTypes }) => hasTypes) ? undefined : await findPublishedTypes(releases[0], options);
  if (types) {
    releases.push(types);
    matches.push(await searchRelease(types, question, cache));
  }

  const header = `${releases.map(describeRelease).join(", ")}\n\n`;
  const ranked = interleave(matches.map(({ passages }) => passages));
  const passages = formatPassages(ranked, maxBytes - Buffer.byteLength(header));
  return clip(header + (passages || "Nothing in the types or the README matches. Try an export's name."), maxBytes);
}

export function packageTool(options: Omit<PackageOptions, "signal">): HostTool {
  return {
    name: RESEARCH_TOOLS.package,
    description: "Search an npm package's types and README, at the installed version if there is one.",
    parameters: {
      type: "object",
      properties: {
        name: { type: "string", description: "Such as zod, zod@4 or node:fs" },
        question: { type: "string", description: "Key words or API names" },
      },
      required: ["name", "question"],
    },
    run: ({ name, question }, signal) => searchPackage(String(name), String(question), { ...options, signal }),
  };
}

async function findReleases({ name, range }: Specifier, options: RegistryOptions): Promise<[Release, ...Release[]]> {
  const [installed, ...types] = findInstalled(name, options.project);
  const isTag = /^[a-z]+$/.test(range ?? "");
  if (installed && (!range || (!isTag && Bun.semver.satisfies(installed.version, range)))) return [installed, ...types];

  const published = await findPublished({ name, range }, options);
  if (published) return [published];
  const wanted = range ? `${name}@${range}` : name;
  throw new UserError(`${wanted} is neither installed nor in the registry.`, "Check the name and the version.");
}

/** Only for a package from the registry: a question about an installed one needs no network. */
async function findPublishedTypes(release: Release, options: RegistryOptions): Promise<Release | undefined> {
  if (release.origin !== "registry") return undefined;
  return findPublished({ name: typesPackageOf(release.name), range: release.version.split(".")[0] }, options);
}

function describeRelease({ name, version, origin }: Release): string {
  return `${name}@${oneLine(version)} (${origin === "registry" ? "not installed; from the registry" : origin})`;
}

/** Scores from different indexes cannot be compared, so each takes its turn. */
function interleave(rankings: Passage[][]): Passage[] {
  const ranked = rankings.flatMap((passages) => passages.map((passage, rank) => ({ passage, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ passage }) => passage);
}
