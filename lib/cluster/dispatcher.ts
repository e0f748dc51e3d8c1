import { Queue, QueueEvents } from "bullmq";
import type { Address } from "./address.ts";
import { deliverySchema, type Mail, type Order, type Parcel, parseMessage } from "./messages.ts";
import { connectTo, KEEP_SECONDS, KEYS, type Server } from "./server.ts";

/** `busy` if any job of the queue is held. A frozen worker stays connected, and so looks `idle`. */
export type Workforce = "none" | "idle" | "busy";

const WORKFORCE_LIFETIME_MS = 1000;

/** Home's end of a queue, shared by all the units of a command, and open until that exits. */
export class Dispatcher {
  /** A job's result is the name of the attempt that BullMQ accepted. */
  readonly queue: Queue<Order, string>;

  readonly #events: QueueEvents;
  #workforce?: { answer: Promise<Workforce>; at: number };

  private constructor(readonly server: Server) {
    this.queue = new Queue(server.queueName, server.queueOptions);
    this.#events = new QueueEvents(server.queueName, server.queueOptions);
    // Each unit reports an outage in its own run.
    this.queue.on("error", () => {});
    this.#events.on("error", () => {});
  }

  static async open(address: Address): Promise<Dispatcher> {
    return new Dispatcher(await connectTo(address));
  }

  get isConnected(): boolean {
    return this.server.redis.status === "ready";
  }

  async add(id: string, order: Order): Promise<void> {
    const keep = { age: KEEP_SECONDS };
    await this.queue.add(order.unit.name, order, { jobId: id, removeOnComplete: keep, removeOnFail: keep });
  }

  async post(id: string, mail: Mail): Promise<void> {
    await this.server.redis.set(KEYS.mail(id), JSON.stringify(mail), "EX", KEEP_SECONDS);
  }

  /** Of a job that has ended. Other attempts may have delivered too; only the one that held the job counts. */
  async fetchResult(id: string): Promise<Parcel | { failure: string } | undefined> {
    const job = await this.queue.getJob(id);
    if (!job?.returnvalue) return job && { failure: `The queue gave it up: ${job.failedReason}` };
    const fields = [job.returnvalue, `${job.returnvalue}:bundle`];
    const [json, bundle] = await this.server.redis.hmgetBuffer(KEYS.deliveries(id), ...fields);
    return json
      ? { delivery: parseMessage(deliverySchema, String(json), "result"), bundle: bundle ?? undefined }
      : undefined;
  }

  /** Removes all trace of a job. False if a worker has it. */
  async remove(id: string): Promise<boolean> {
    if ((await this.queue.remove(id)) === 0) return false;
    await this.server.redis.del(KEYS.mail(id), KEYS.deliveries(id));
    return true;
  }

  /** Calls `wake` when there is news of a job. News can be lost, so the caller must also look by itself. */
  watch(id: string, wake: () => void): Disposable {
    const names = ["progress", "completed", "failed"].map((event) => `${event}:${id}` as "drained");
    for (const name of names) this.#events.on(name, wake);
    return {
      [Symbol.dispose]: () => {
        for (const name of names) this.#events.off(name, wake);
      },
    };
  }

  /** Whether a worker holds the lock of any of the jobs. A dead worker's job counts as active until another worker notices. */
  async isHeld(...ids: string[]): Promise<boolean> {
    return ids.length > 0 && (await this.server.redis.exists(ids.map((id) => `${this.queue.toKey(id)}:lock`))) > 0;
  }

  /** Counting workers lists every client of the server, so units that wait share one answer. */
  workforce(): Promise<Workforce> {
    if (!this.#workforce || Date.now() - this.#workforce.at > WORKFORCE_LIFETIME_MS) {
      this.#workforce = { answer: this.#findWorkforce(), at: Date.now() };
    }
    return this.#workforce.answer;
  }

  async #findWorkforce(): Promise<Workforce> {
    if ((await this.queue.getWorkersCount()) === 0) return "none";
    return (await this.isHeld(...(await this.queue.getRanges(["active"], 0, -1)))) ? "busy" : "idle";
  }
}
