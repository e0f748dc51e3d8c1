import type { RunOptions } from "../driver/run-unit.ts";
import type { Orders } from "../driver/shift.ts";
import { UserError } from "../errors.ts";
import type { Conclusion } from "../store/result.ts";
import { conclusionOf, type Run } from "../store/run.ts";
import { listUnits, type Posting, readUnit, saveUnit, type Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { paragraphs } from "../text.ts";
import { PASSWORD_VARIABLE, parseAddress } from "./address.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { checkQueuePackages } from "./packages.ts";

export const QUEUE_FLAGS = {
  queue: { placeholder: "URL", help: `run on the workers of redis[s]://HOST:PORT; password in ${PASSWORD_VARIABLE}` },
  "git-remote": { placeholder: "URL", help: "where those workers fetch a repository that is too large for the queue" },
} as const;

export const LOCAL_FLAG = { local: { help: "run here this time, not on the queue that it was sent to" } } as const;

interface QueueFlags {
  queue?: string;
  "git-remote"?: string;
  local?: boolean;
}

/** Runs units on a queue's workers. It loads and connects nothing until it is used. */
export interface Remote {
  perform: NonNullable<RunOptions["perform"]>;
  /** For a caller that would rather fail before its first unit. */
  connect(): Promise<Pick<RunOptions, "perform">>;
}

/** The queue that the flags name, or else the one that a unit last ran on. Undefined means this machine. */
export function chooseRemote(flags: QueueFlags, last?: Posting): Remote | undefined {
  if (flags.local && flags.queue !== undefined)
    throw new UserError("--local and --queue contradict each other.", "Give only one.");
  if (flags.local) return last && { perform: performAtHome, connect: async () => ({ perform: performAtHome }) };
  const url = flags.queue ?? last?.url;
  const gitRemote = flags["git-remote"] ?? last?.gitRemote;
  if (url === undefined) {
    if (gitRemote) throw new UserError("--git-remote is only for a queue's workers.", "Give --queue URL as well.");
    return undefined;
  }
  // A stored URL is read only when it is needed: steering a live unit takes no password.
  if (flags.queue !== undefined) parseAddress(flags.queue);

  let dispatcher: Promise<Dispatcher> | undefined;
  const connect = (): Promise<Dispatcher> => (dispatcher ??= openDispatcher(url));
  return {
    async connect() {
      await connect();
      return { perform: this.perform };
    },
    async perform(workspace, run, unit, orders) {
      try {
        const dispatcher = await connect();
        const [{ Errand }, { remoteUrl }] = await Promise.all([import("./errand.ts"), import("./send-code.ts")]);
        const source = gitRemote && (await remoteUrl(workspace.root, gitRemote));
        const posted = Object.assign(unit, { queue: { ...unit.queue, url: dispatcher.server.url, gitRemote: source } });
        saveUnit(workspace, posted);
        return await new Errand(dispatcher, workspace, run, posted, orders).perform();
      } catch (error) {
        return conclusionOf(error);
      }
    },
  };
}

/** Where a unit, or the newest remote unit of a job, was last sent. */
export function lastPosting(workspace: Workspace, name: string): Posting | undefined {
  const unit =
    readUnit(workspace, name) ?? listUnits(workspace).findLast(({ group, queue }) => group === name && queue);
  return unit?.queue;
}

export async function openDispatcher(url: string): Promise<Dispatcher> {
  const address = parseAddress(url);
  checkQueuePackages();
  return (await import("./dispatcher.ts")).Dispatcher.open(address);
}

/** Runs a unit here, from where the job that a dead run left on a queue has got to. */
async function performAtHome(workspace: Workspace, run: Run, unit: Unit, orders: Orders): Promise<Conclusion> {
  const { performHere } = await import("../driver/run-unit.ts");
  const { queue } = unit;
  if (!queue?.job) return performHere(workspace, run, unit, orders);
  const { job } = queue;
  const dispatcher = await openDispatcher(queue.url).catch((error) => {
    run.warn(`What run ${job.run} sent to the queue is given up. ${error.message}`);
  });
  if (dispatcher) {
    const { Errand } = await import("./errand.ts");
    const left = await new Errand(dispatcher, workspace, run, Object.assign(unit, { queue }), orders).recall(job);
    return performHere(workspace, run, unit, { ...orders, ...left });
  }
  const prompt = paragraphs(orders.prompt, ...job.steering) || orders.prompt;
  queue.job = undefined;
  saveUnit(workspace, Object.assign(unit, { owed: unit.owed && { ...unit.owed, prompt } }));
  return performHere(workspace, run, unit, { ...orders, prompt });
}
