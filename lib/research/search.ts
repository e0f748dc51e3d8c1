import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "../config/problems.ts";
import { MEGABYTE } from "../config/text-file.ts";
import { describeError, UserError } from "../errors.ts";
import type { HostTool } from "../pi/tool.ts";
import { clip, oneLine } from "../text.ts";
import { brave } from "./engines/brave.ts";
import { duckduckgo } from "./engines/duckduckgo.ts";
import type { Engine, Environment, SearchResult } from "./engines/engine.ts";
import { exa } from "./engines/exa.ts";
import { RESEARCH_TOOLS } from "./tool-names.ts";
import { readLimited } from "./web/read-limited.ts";

export interface SearchOptions {
  /** exa (the default), duckduckgo or brave. */
  provider?: string;
  /** Holds the providers' keys, and GAFFER_SEARCH_URL for another endpoint. */
  env: Environment;
  signal?: AbortSignal;
}

const ENGINES = new Map(Object.entries({ exa, duckduckgo, brave }));
const SEARCH_PROVIDERS = [...ENGINES.keys()];

const MAX_RESULTS = 8;
const MAX_QUERY_CHARACTERS = 400;
const MAX_URL_CHARACTERS = 1000;
const MAX_ATTEMPTS = 3;
const MAX_WAIT_SECONDS = 5;
const TIMEOUT_SECONDS = 30;
const TRY_ANOTHER = `Try again later, or choose another provider (${SEARCH_PROVIDERS.join(", ")}).`;

export async function searchWeb(query: string, options: SearchOptions): Promise<SearchResult[]> {
  const { provider = "exa", signal } = options;
  const engine = ENGINES.get(provider.toLowerCase());
  if (!engine) {
    throw new UserError(`There is no search provider ${quote(provider)}.`, `Use ${SEARCH_PROVIDERS.join(", ")}.`);
  }
  if (!query.trim() || query.length > MAX_QUERY_CHARACTERS) {
    throw new UserError(`A search needs 1 to ${MAX_QUERY_CHARACTERS} characters.`, "Give a few key words.");
  }
  try {
    const results = await engine.parse(await send(engine, query, options));
    return results
      .filter(({ url }) => /^https?:\/\/[^\s\p{Cc}]+$/u.test(url) && url.length <= MAX_URL_CHARACTERS)
      .slice(0, MAX_RESULTS)
      .map(({ title, url, snippet }) => ({
        title: clip(oneLine(title), 200) || url,
        url,
        snippet: clip(oneLine(snippet), 500),
      }));
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof UserError) throw error;
    throw new UserError(`The ${engine.label} search failed: ${clip(oneLine(describeError(error)), 300)}`, TRY_ANOTHER);
  }
}

function formatResults(results: SearchResult[]): string {
  const entries = results.map(({ title, url, snippet }, index) => `${index + 1}. ${title}\n${url}\n${snippet}`.trim());
  return entries.join("\n\n");
}

export function searchTool(options: Omit<SearchOptions, "signal">): HostTool {
  return {
    name: RESEARCH_TOOLS.search,
    description: "Search the web. Returns titles, URLs and snippets.",
    parameters: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
    async run({ query }, signal) {
      const results = await searchWeb(String(query), { ...options, signal });
      // An error, so that a provider's bad moment is not cached.
      if (results.length === 0) throw new UserError("The search found nothing.", "Try other words.");
      return formatResults(results);
    },
  };
}

/** The body of the provider's answer. A short rate limit is waited out. */
async function send(engine: Engine, query: string, { env, signal: cancel }: SearchOptions): Promise<string> {
  const endpoint = env.GAFFER_SEARCH_URL || engine.endpoint;
  if (!/^https?:\/\//.test(endpoint))
    throw new UserError("GAFFER_SEARCH_URL is not a web URL.", "Correct or unset it.");
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const signal = AbortSignal.any(cancel ? [timeout, cancel] : [timeout]);

  for (let attempt = 1; ; attempt++) {
    // A redirect would carry the key to another host.
    const response = await fetch(engine.request(new URL(endpoint), query, MAX_RESULTS, env), {
      signal,
      redirect: "manual",
    });
    const wait = engine.rateLimit(response);
    if (wait === undefined && response.ok && response.body) {
      return String(await readLimited(response.body, `${engine.label}'s reply`, 2 * MEGABYTE));
    }
    await response.body?.cancel();
    if (wait === undefined) {
      const hint = [401, 403, 422].includes(response.status) ? "Check the API key, if you set one." : TRY_ANOTHER;
      throw new UserError(`${engine.label} answered with HTTP ${response.status}.`, hint);
    }
    if (attempt === MAX_ATTEMPTS || !(wait <= MAX_WAIT_SECONDS)) {
      throw new UserError(`${engine.label} is limiting the rate of searches.`, TRY_ANOTHER);
    }
    await sleep(wait * 1000, undefined, { signal });
  }
}
