import { basename } from "node:path";
import type { ServerWebSocket, WebSocketHandler } from "bun";
import { z } from "zod";
import { MEGABYTE } from "../config/text-file.ts";
import { isUnitName } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { Stream } from "./stream.ts";
import type { Changes, Survey } from "./survey.ts";
import { acceptsToken } from "./tokens.ts";

/** What is known of one open page. */
export interface Viewer {
  token: string;
  focused?: boolean;
  stream?: Stream;
}

type Socket = ServerWebSocket<Viewer>;

const MOST_PAGES = 32;
/** A page that falls further behind is cut off. It comes back by itself, and starts from the present. */
const MOST_UNSENT_BYTES = MEGABYTE;
/** A sleeping phone says no goodbye, and must not hold back its own notifications for long. */
const SILENCE_SECONDS = 30;

const WISH = z.object({
  focused: z.boolean(),
  stream: z.object({ id: z.number(), name: z.string().refine(isUnitName) }).nullish(),
});

/** The WebSocket of each open page: everything once, then what changes. */
export class Feed {
  readonly #sockets = new Set<Socket>();

  readonly handler: WebSocketHandler<Viewer> = {
    maxPayloadLength: 1024,
    idleTimeout: SILENCE_SECONDS,
    open: (socket) => {
      this.#sockets.add(socket);
      const { cards, questions } = this.survey;
      this.#send(socket, { repository: basename(this.workspace.root), now: Date.now(), cards, questions });
    },
    message: (socket, message) => {
      try {
        this.#grant(socket, WISH.parse(JSON.parse(String(message))));
      } catch {
        socket.close(1008, "The message is not valid.");
      }
    },
    close: (socket) => void this.#sockets.delete(socket),
  };

  constructor(
    private readonly workspace: Workspace,
    private readonly survey: Survey,
  ) {}

  get isWatched(): boolean {
    return this.#sockets.size > 0;
  }

  get isFull(): boolean {
    return this.#sockets.size >= MOST_PAGES;
  }

  get hasFocus(): boolean {
    return [...this.#sockets].some(({ data }) => data.focused);
  }

  publish(changes: Changes): void {
    const isNews = changes.cards.length + changes.removed.length > 0 || changes.questions;
    for (const socket of this.#sockets) {
      const stream = socket.data.stream?.read();
      if (isNews || stream) this.#send(socket, { ...changes, stream });
    }
  }

  /** A `stream` of null ends the stream, and none leaves it as it is. */
  #grant(socket: Socket, { focused, stream }: z.output<typeof WISH>): void {
    socket.data.focused = focused;
    if (stream === undefined) return;
    socket.data.stream = stream ? new Stream(this.workspace, stream.name, stream.id) : undefined;
    this.#send(socket, { stream: socket.data.stream?.read() });
  }

  #send(socket: Socket, message: object): void {
    // `serve --reset` in another process may have signed this page out.
    const isWelcome = acceptsToken(this.workspace, socket.data.token);
    if (isWelcome && socket.getBufferedAmount() <= MOST_UNSENT_BYTES) socket.send(JSON.stringify(message));
    else socket.terminate();
  }
}
