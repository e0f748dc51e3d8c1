import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";
import { isIP } from "node:net";
import type { Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { quote } from "../../config/problems.ts";
import { MEGABYTE } from "../../config/text-file.ts";
import { describeError, UserError } from "../../errors.ts";
import { readLimited } from "./read-limited.ts";

export interface DownloadOptions {
  /** Asked of every address of every host on the way, before connecting. */
  mayReach(address: string): boolean;
  resolve?(host: string): Promise<LookupAddress[]>;
  signal?: AbortSignal;
}

export interface Download {
  /** Where the redirects ended. */
  url: URL;
  contentType: string;
  body: Buffer;
}

const MAX_BYTES = 2 * MEGABYTE;
const MAX_REDIRECTS = 10;
const TIMEOUT_SECONDS = 30;
const REDIRECTS = [301, 302, 303, 307, 308];
const DECOMPRESSORS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);
const HEADERS = {
  accept: "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5",
  "accept-encoding": "gzip, br",
  "user-agent": "gaffer",
};

/** A GET that follows redirects, within limits of time, size and reach. */
export async function download(address: string, options: DownloadOptions): Promise<Download> {
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const signal = AbortSignal.any(options.signal ? [timeout, options.signal] : [timeout]);
  let url = parseWebUrl(address);
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await request(url, await permittedAddresses(url, options), signal);
      const { statusCode = 0, headers } = response;
      try {
        if (!REDIRECTS.includes(statusCode) || !headers.location) {
          return { url, contentType: headers["content-type"] ?? "", body: await readBody(response, url) };
        }
        url = parseWebUrl(headers.location, url);
      } finally {
        response.destroy();
      }
    }
  } catch (error) {
    options.signal?.throwIfAborted();
    if (error instanceof UserError) throw error;
    const cause = timeout.aborted ? `no full reply in ${TIMEOUT_SECONDS} s` : describeError(error);
    throw new UserError(`Could not read ${showUrl(url)}: ${cause}.`, "Check the URL and the connection.");
  }
  throw new UserError(`${showUrl(url)} redirects more than ${MAX_REDIRECTS} times.`, "Give the page's final URL.");
}

/** A URL as a message or a model may see it: without its user name and password. */
export function showUrl(url: URL): string {
  return url.origin + url.pathname + url.search;
}

function parseWebUrl(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new UserError(`${quote(address)} is not a web address.`, "Give a URL that starts with https:// or http://.");
}

async function permittedAddresses(url: URL, { mayReach, resolve }: DownloadOptions): Promise<LookupAddress[]> {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const family = isIP(host);
  const addresses = family ? [{ address: host, family }] : await (resolve?.(host) ?? lookup(host, { all: true }));
  if (addresses.every(({ address }) => mayReach(address))) return addresses;
  throw new UserError(
    `${url.host} is a private address, which a URL chosen by a model may not reach.`,
    "Only a URL that the user gave may; use a public page.",
  );
}

/** Connects to the addresses that were checked. A second DNS answer could differ from the first. */
function request(url: URL, addresses: LookupAddress[], signal: AbortSignal): Promise<IncomingMessage> {
  const get = url.protocol === "https:" ? getHttps : getHttp;
  return new Promise((resolve, reject) => {
    get(
      url,
      { headers: HEADERS, signal, agent: false, lookup: (_host, _options, answer) => answer(null, addresses) },
      resolve,
    ).on("error", reject);
  });
}

async function readBody(response: IncomingMessage, url: URL): Promise<Buffer> {
  const { statusCode = 0, headers } = response;
  if (statusCode >= 300) {
    throw new UserError(`${showUrl(url)} answered with HTTP ${statusCode}.`, "Check the URL, or use another page.");
  }
  const body = await readLimited(response, showUrl(url), MAX_BYTES);
  const decompressor = DECOMPRESSORS.get(headers["content-encoding"]?.toLowerCase() ?? "")?.();
  return decompressor ? readLimited(decompressor.end(body), showUrl(url), MAX_BYTES) : body;
}
