import { once } from "node:events";
import type { Server } from "bun";
import { describeError, UserError } from "../errors.ts";
import type { Workspace } from "../store/workspace.ts";
import { checkSameSite, requireToken } from "./access.ts";
import { Actions, type ScriptCommand } from "./actions.ts";
import { addressesOf, type BoardAddress } from "./addresses.ts";
import { assetResponse } from "./assets.ts";
import { Feed, type Viewer } from "./feed.ts";
import type { Hosting } from "./hosting.ts";
import { errorResponse, HttpError, json, readBody } from "./http.ts";
import { findRoute } from "./routes.ts";
import { Survey } from "./survey.ts";
import { issueToken } from "./tokens.ts";
import { watchRuns } from "./watch.ts";

export interface BoardOptions extends Hosting {
  signal: AbortSignal;
  scriptCommand: ScriptCommand;
  /** Called once, when pages can connect. */
  onListening(addresses: BoardAddress[], token: string): void;
  warn(text: string): void;
}

const MOST_BODY_BYTES = 64 * 1024;
const MOST_REQUESTS = 128;
const IDLE_SECONDS = 10;
const FIRST_PORT = 17_000;

/** Serves the board until the signal aborts. */
export async function serveBoard(workspace: Workspace, options: BoardOptions): Promise<void> {
  const { host, proxy, signal, warn } = options;
  const survey = new Survey(workspace);
  const feed = new Feed(workspace, survey);
  await survey.look();

  await using actions = new Actions(workspace, options.scriptCommand, signal);
  const server = listen(workspace, options, feed, async (request, server) => {
    checkSameSite(request, options);
    const url = new URL(request.url);
    if (!url.pathname.startsWith("/api/")) return assetResponse(url);
    const token = requireToken(request, workspace);
    if (url.pathname === "/api/feed") return openFeed(request, server, feed, token);
    const route = findRoute(request.method, url.pathname);
    const body = await readBody(request);
    // The client has done its part, and ours may take minutes, as a landing's checks do.
    server.timeout(request, 0);
    const answer = await route({ workspace, survey, actions, url, body });
    server.timeout(request, IDLE_SECONDS);
    return json(answer ?? {});
  });

  try {
    const proxied: BoardAddress[] = proxy ? [{ kind: "Proxy", origin: proxy.origin }] : [];
    options.onListening([...addressesOf(host, server.port ?? 0), ...proxied], issueToken(workspace));
    if (!signal.aborted)
      await Promise.race([watchRuns(workspace, { survey, feed, signal, warn }), once(signal, "abort")]);
  } finally {
    void server.stop(true);
  }
}

type Responder = (request: Request, server: Server<Viewer>) => Promise<Response | undefined>;

function listen({ gitDir }: Workspace, options: BoardOptions, feed: Feed, respond: Responder): Server<Viewer> {
  // The same for a repository each time, so that its page finds it again, and seldom the same for two.
  const { host, port = FIRST_PORT + (Bun.hash.crc32(gitDir) % 1000) } = options;
  try {
    return Bun.serve({
      hostname: host,
      port,
      reusePort: false,
      development: false,
      idleTimeout: IDLE_SECONDS,
      maxRequestBodySize: MOST_BODY_BYTES,
      websocket: feed.handler,
      fetch: (request, server) =>
        server.pendingRequests > MOST_REQUESTS ? errorResponse(busy()) : respond(request, server).catch(errorResponse),
    });
  } catch (error) {
    const hint = "If a board is running already, use that. Otherwise give another --port, or a --host of this machine.";
    throw new UserError(`The board cannot listen on ${host}, port ${port}: ${describeError(error)}`, hint);
  }
}

function openFeed(request: Request, server: Server<Viewer>, feed: Feed, token: string): undefined {
  if (feed.isFull) throw busy();
  if (server.upgrade(request, { data: { token } })) return undefined;
  throw new HttpError(426, "This route is a WebSocket.", "For one look, get /api/units.");
}

function busy(): HttpError {
  return new HttpError(503, "The board has too many connections.", "Close some of its pages.");
}
