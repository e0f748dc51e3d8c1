import { readFileSync } from "node:fs";
import type { Job } from "bullmq";
import { MEGABYTE } from "../config/text-file.ts";
import { EventReader } from "../store/event-reader.ts";
import { unlessMissing } from "../store/files.ts";
import { postMessage } from "../store/inbox.ts";
import { Ending, type Run } from "../store/run.ts";
import { type Bulletin, mailSchema, parseMessage } from "./messages.ts";
import { KEYS, type Server } from "./server.ts";

const TICK_MS = 250;
/** The server holds the log in memory. Past this, only gaffer's own events are sent. */
const MOST_LOG_BYTES = 32 * MEGABYTE;

/** Ties a run on a worker to its job: sends what the run writes, and gives it the mail from home. */
export class Reporter implements Disposable {
  /** How many steering messages the run has accepted. */
  steered = 0;

  readonly #events: EventReader<Bulletin["events"][number]>;
  readonly #timer: Timer;
  #sequence = 0;
  #sentBytes = 0;
  #verifyLogBytes = 0;

  constructor(
    private readonly server: Server,
    private readonly job: Job,
    private readonly worker: string,
    private readonly run: Run,
  ) {
    this.#events = new EventReader(run.files.events, Infinity);
    this.#timer = setInterval(() => {
      if (server.redis.status === "ready") this.exchange().catch((error) => run.abort(error));
    }, TICK_MS);
  }

  async exchange(): Promise<void> {
    await Promise.all([this.report(), this.#readMail()]);
  }

  /** Sends what is new, if anything. */
  async report(): Promise<void> {
    const { job, worker, run } = this;
    const isFull = this.#sentBytes > MOST_LOG_BYTES;
    const events = this.#events.read().filter(({ type }) => !isFull || type.startsWith("gaffer_"));
    const verifyLog = this.#newVerifyLog();
    if (events.length === 0 && !verifyLog) return;

    const sequence = this.#sequence++;
    const bulletin: Bulletin = { attempt: job.attemptsStarted, sequence, worker, events, verifyLog, usage: run.usage };
    const line = JSON.stringify(bulletin);
    this.#sentBytes += line.length;
    // The progress is only there to wake home.
    await Promise.all([job.log(line), job.updateProgress(sequence)]);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  #newVerifyLog(): string {
    const path = this.run.files.verifyLog;
    if (Bun.file(path).size <= this.#verifyLogBytes) return "";
    const added = unlessMissing(() => readFileSync(path).subarray(this.#verifyLogBytes)) ?? Buffer.of();
    this.#verifyLogBytes += added.length;
    return added.toString();
  }

  async #readMail(): Promise<void> {
    const { server, job, run } = this;
    const json = await server.redis.get(KEYS.mail(String(job.id)));
    if (!json) return;
    const { steering, stop } = parseMessage(mailSchema, json, "mail");
    for (const message of steering.slice(this.steered)) if (postMessage(run.files, message)) this.steered++;
    if (stop) run.abort(new Ending("CANCELLED", "Stopped on request."));
  }
}
