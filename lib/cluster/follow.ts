import { formatDuration } from "../config/setting-kinds.ts";
import type { Usage } from "../store/result.ts";
import { Ending, type Run } from "../store/run.ts";
import type { Dispatcher, Workforce } from "./dispatcher.ts";
import { bulletinSchema, parseMessage } from "./messages.ts";
import { Relay } from "./relay.ts";

/** `unknown` means that the server has lost the job, or that it was withdrawn. */
export type JobEnd = "completed" | "failed" | "unknown";

export interface Following {
  run: Run;
  /** For each attempt, and for a wait in which no worker holds any job. Waiting for a busy one is not limited. */
  timeout: number;
  /** What runs that died have counted of this job already. */
  counted: Usage[];
  /** Aborted when nobody waits for the answer any more. */
  signal: AbortSignal;
  onQueued?(): void;
}

/** With a worker, or waiting for those that the queue has. */
type Place = "held" | Workforce;

const POLL_MS = 1000;
const BULLETINS_AT_ONCE = 100;
/** The worker keeps the run's clock. Ours only ends the wait for a worker that has stopped keeping it. */
const CLOCK_GRACE_MS = 30_000;

/** Relays a job into its run until it ends. Once the run is aborted, a job that no worker holds is withdrawn. */
export async function followJob(dispatcher: Dispatcher, id: string, following: Following): Promise<JobEnd> {
  const { run, counted, signal, onQueued } = following;
  const { queue, server } = dispatcher;
  using whereabouts = new Whereabouts(following, server.url);
  const relay = new Relay(run, counted, () => whereabouts.windClock());

  let news = Promise.withResolvers<void>();
  const wake = (): void => news.resolve();
  using _watch = dispatcher.watch(id, wake);
  using _poll = setInterval(wake, POLL_MS);
  run.signal.addEventListener("abort", wake);

  for (let cursor = 0; ; ) {
    // In this order, the log of a job that has ended is whole.
    const isHeld = await dispatcher.isHeld(id);
    const state = await queue.getJobState(id);
    const { logs, count } = await queue.getJobLogs(id, cursor, cursor + BULLETINS_AT_ONCE - 1);
    signal.throwIfAborted();
    for (const line of logs) relay.take(parseMessage(bulletinSchema, line, "progress report"));
    cursor += logs.length;
    if (cursor < count) continue;
    if (state === "completed" || state === "failed" || state === "unknown") return state;

    if (isHeld) whereabouts.set("held");
    else if (logs.length > 0) continue;
    else if (run.signal.aborted && (await dispatcher.remove(id))) return "unknown";
    else whereabouts.set(await dispatcher.workforce());
    onQueued?.();
    await news.promise;
    news = Promise.withResolvers();
  }
}

/** Tells the run where its job is, and ends it if that lasts too long. */
class Whereabouts implements Disposable {
  #place?: Place;
  #clock?: Timer;

  constructor(
    private readonly following: Following,
    private readonly url: string,
  ) {}

  set(place: Place): void {
    const { run } = this.following;
    if (place === this.#place) return;
    const isStillUnserved = [this.#place, place].every((either) => either === "none" || either === "idle");
    this.#place = place;
    if (!isStillUnserved) this.windClock();
    if (place === "held") return;
    run.setActivity("waiting");
    run.setState(place === "none" ? `WAITING (no worker on ${this.url})` : "QUEUED");
    if (place === "none") run.note(`No worker is connected. Start one: gaffer work --queue ${this.url}`);
  }

  windClock(): void {
    const { run, timeout } = this.following;
    clearTimeout(this.#clock);
    if (this.#place === "busy") return;
    const isHeld = this.#place === "held";
    const failure = isHeld ? "No result came back" : `No worker on ${this.url} took it`;
    const ending = new Ending("TIMEOUT", `${failure} in ${formatDuration(timeout)}.`);
    this.#clock = setTimeout(() => run.abort(ending), timeout + (isHeld ? CLOCK_GRACE_MS : 0));
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#clock);
  }
}
