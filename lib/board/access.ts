import type { Workspace } from "../store/workspace.ts";
import { hostNamesOf } from "./addresses.ts";
import type { Hosting } from "./hosting.ts";
import { HttpError } from "./http.ts";
import { acceptsToken } from "./tokens.ts";

/** Refuses a request that another site's page made, or that came by another site's name. */
export function checkSameSite({ headers }: Request, { host, proxy }: Hosting): void {
  const asked = URL.parse(`http://${headers.get("host") ?? ""}`);
  if (!asked || ![...hostNamesOf(host), proxy?.hostname].includes(asked.hostname)) {
    const hint = "Use an address that gaffer serve printed, or name your proxy with --url.";
    throw new HttpError(403, "The board does not answer to this host name.", hint);
  }
  const origin = headers.get("origin");
  if (origin !== null && origin !== asked.origin && origin !== proxy?.origin) {
    throw new HttpError(403, "The request comes from another site.", "Use the board's own page.");
  }
}

/** A cookie would not do: browsers send it to every port of a host, and so to any server that a worker starts. */
export function requireToken({ headers }: Request, workspace: Workspace): string {
  // A page cannot set a WebSocket's headers, but it can offer the protocols `bearer` and the token.
  const offer = headers.get("authorization") ?? headers.get("sec-websocket-protocol") ?? "";
  const token = /^bearer,? +(\S+)$/i.exec(offer)?.[1];
  if (token && acceptsToken(workspace, token)) return token;
  throw new HttpError(401, "The token is missing or no longer good.", "Open the address that gaffer serve printed.");
}
