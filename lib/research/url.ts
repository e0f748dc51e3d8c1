import { Database } from "bun:sqlite";
import { UserError } from "../errors.ts";
import type { HostTool } from "../pi/tool.ts";
import { clip, oneLine, plain } from "../text.ts";
import { formatPassages, indexPassages, searchPassages } from "./passage-index.ts";
import { markdownPassages } from "./passages.ts";
import { remember } from "./run-cache.ts";
import { RESEARCH_TOOLS } from "./tool-names.ts";

export interface Page {
  url: string;
  title: string;
  /** Markdown for an HTML page; any other text as it was sent. */
  text: string;
}

export interface UrlOptions {
  /** Only a URL that the user gave may reach private addresses. */
  chosenBy: "user" | "model";
  signal?: AbortSignal;
}

const TOOL_OUTPUT_BYTES = 12_000;
const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/(?!mp2t)|font\/|application\/(pdf|zip|gzip|wasm)$)/;

/** Fetches a page or a text file. Binaries and bodies over 2 MB are refused. */
export async function readUrl(address: string, { chosenBy, signal }: UrlOptions): Promise<Page> {
  const [{ download, showUrl }, { isPublicAddress }, { default: sniffEncoding }] = await Promise.all([
    import("./web/download.ts"),
    import("./web/public-address.ts"),
    import("html-encoding-sniffer"),
  ]);
  const reply = await download(address, { mayReach: chosenBy === "user" ? () => true : isPublicAddress, signal });
  const url = showUrl(reply.url);
  const type = reply.contentType.replace(/;.*/, "").trim().toLowerCase();
  const transportLayerEncodingLabel = /charset="?([\w-]+)/i.exec(reply.contentType)?.[1];
  const encoding = sniffEncoding(reply.body, { transportLayerEncodingLabel, defaultEncoding: "UTF-8" });
  const text = new TextDecoder(encoding as Bun.Encoding).decode(reply.body);
  if (BINARY_TYPE.test(type) || text.includes("\0")) {
    throw new UserError(`${url} is a binary file (${type || "of no stated type"}).`, "Use an HTML or text version.");
  }

  const isHtml = type ? /html/.test(type) : /^\s*<(!doctype html|html)/i.test(text);
  const page = isHtml ? (await import("./web/html.ts")).htmlToMarkdown(text, url) : { title: "", text };
  if (!page.text.trim()) throw new UserError(`${url} has no text.`, "It may need JavaScript; use another page.");
  return { url, title: clip(oneLine(page.title), 200), text: plain(page.text) };
}

/** The page within `maxBytes`: whole if it fits, else the parts that best match the question, else its start. */
export function excerptPage({ url, title, text }: Page, question: string, maxBytes = TOOL_OUTPUT_BYTES): string {
  const source = `${title}\n${clip(url, 500)}`.trim();
  const whole = `${source}\n\n${text}`;
  if (Buffer.byteLength(whole) <= maxBytes) return whole;

  using database = new Database(":memory:");
  indexPassages(database, markdownPassages("page", text));
  const header = `${source}\nThe page is long; these parts match the question best.\n\n`;
  const parts = formatPassages(searchPassages(database, question), maxBytes - Buffer.byteLength(header));
  return parts ? header + parts : clip(`${source}\nThe page is long; this is its start.\n\n${text}`, maxBytes);
}

/**
 * `userUrls` are the URLs that the user wrote: exactly these may reach private addresses.
 * With a `runCache` a page is fetched once, whatever is asked of it.
 */
export function urlTool(userUrls: readonly string[] = [], runCache?: string): HostTool {
  const trusted = new Set(userUrls.map(withoutFragment));
  return {
    name: RESEARCH_TOOLS.url,
    description: "Read a web page as text. Of a long page, returns the parts that match the question.",
    parameters: {
      type: "object",
      properties: { url: { type: "string" }, question: { type: "string", description: "What to look for" } },
      required: ["url"],
    },
    async run({ url, question = "" }, signal) {
      const address = withoutFragment(String(url));
      const fetch = (): Promise<Page> =>
        readUrl(address, { chosenBy: trusted.has(address) ? "user" : "model", signal });
      return excerptPage(await (runCache ? remember(runCache, ["page", address], fetch) : fetch()), String(question));
    },
  };
}

function withoutFragment(address: string): string {
  return URL.parse(address)?.href.replace(/#.*/, "") ?? address;
}
