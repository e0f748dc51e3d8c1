import { quote } from "../config/problems.ts";
import { UserError } from "../errors.ts";

/** Where the board is served. */
export interface Hosting {
  host: string;
  port?: number;
  /** The address of a proxy in front of it. */
  proxy?: URL;
}

const LAST_PORT = 65_535;

export function parseHosting({
  host = "127.0.0.1",
  port,
  url,
}: {
  host?: string;
  port?: string;
  url?: string;
}): Hosting {
  // An empty host, as from a variable that is not set, would mean every network.
  if (host.trim() === "") throw new UserError("--host is empty.", "Give an address of this machine, or leave it out.");
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= LAST_PORT)) {
    throw new UserError(`${quote(port)} is not a port.`, `Give a number from 0 to ${LAST_PORT}.`);
  }
  return {
    host: host.replace(/^\[(.*)\]$/, "$1"),
    port: port === undefined ? undefined : Number(port),
    proxy: url === undefined ? undefined : parseProxy(url),
  };
}

function parseProxy(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw new UserError(
    `${quote(text)} is not a site's address.`,
    "Give one with no path, as in https://laptop.example.",
  );
}
