import type { Job } from "bullmq";
import { adoptUnreadMessages } from "../driver/continue.ts";
import { performOrders, withRun } from "../driver/run-unit.ts";
import { UserError } from "../errors.ts";
import { createBundle, sizeBeyond } from "../git/bundles.ts";
import { setRef } from "../git/refs.ts";
import { pruneIfDue } from "../land/prune.ts";
import { acquireLock } from "../process/lock.ts";
import type { Conclusion, RunResult } from "../store/result.ts";
import { conclusionOf } from "../store/run.ts";
import { latestSession } from "../store/sessions.ts";
import { readUnit, unitLockPath } from "../store/units.ts";
import { salvageRef } from "../worktree/unit-worktree.ts";
import { adoptOrder } from "./local-unit.ts";
import type { MachineSettings } from "./machine.ts";
import { type Delivery, LARGEST_PARCEL_BYTES, type Order, orderSchema, type Parcel, readMessage } from "./messages.ts";
import { readSession } from "./order.ts";
import { packIfDue, receiveCode, type Slot, takeSlot } from "./project-cache.ts";
import { Reporter } from "./reporter.ts";
import { KEEP_SECONDS, KEYS, type Server, transact } from "./server.ts";

/** A worker, as its attempts see it. */
export interface Station {
  server: Server;
  name: string;
  settings: MachineSettings;
}

/** Runs a job's unit with the usual driver, and leaves the delivery on the server under the name that it returns. */
export async function attemptJob(
  station: Station,
  job: Job,
  signal: AbortSignal,
): Promise<{ attempt: string; conclusion: Conclusion }> {
  const { server } = station;
  const order = readMessage(orderSchema, job.data, "unit");
  await using slot = await takeSlot(order);
  const { result, steered } = await runInSlot(station, job, order, slot, signal);
  signal.throwIfAborted();

  const { delivery, bundle } = await pack(order, slot, { worker: station.name, conclusion: result, steered });
  const attempt = crypto.randomUUID();
  const key = KEYS.deliveries(String(job.id));
  await transact(server, [
    ["hset", key, attempt, JSON.stringify(delivery), ...(bundle ? [`${attempt}:bundle`, bundle] : [])],
    ["expire", key, KEEP_SECONDS],
  ]);
  await pruneIfDue(slot.workspace);
  void packIfDue(slot.workspace);
  return { attempt, conclusion: delivery.conclusion };
}

async function runInSlot(
  { server, name, settings }: Station,
  job: Job,
  order: Order,
  slot: Slot,
  signal: AbortSignal,
): Promise<{ result: RunResult; steered: number }> {
  const { workspace, branch } = slot;
  using resources = new DisposableStack();
  let reporter: Reporter | undefined;
  const lock = await acquireLock(unitLockPath(workspace, order.unit.name));
  const result = await withRun(workspace, order.unit.name, lock, { signal }, async (run) => {
    reporter = resources.use(new Reporter(server, job, name, run));
    const { unit, orders } = adoptOrder(order, slot, settings);
    await Promise.all([reporter.exchange(), receiveCode(server, workspace, order, run.signal)]);
    run.signal.throwIfAborted();
    await setRef(workspace.root, `refs/heads/${branch}`, order.head);
    return performOrders(workspace, run, unit, orders, {});
  });
  if (!signal.aborted) await reporter?.report();
  return { result, steered: reporter?.steered ?? 0 };
}

async function pack(order: Order, { workspace, branch }: Slot, delivery: Delivery): Promise<Parcel> {
  const { root } = workspace;
  const { name, baseCommit } = order.unit;
  const { commit } = delivery.conclusion;
  const untouched = { owed: order.orders, steered: 0 };
  const unit = readUnit(workspace, name);
  if (!unit) return { delivery: { ...delivery, ...untouched } };
  adoptUnreadMessages(workspace, unit);

  const known = [baseCommit, order.head];
  const size = commit ? await sizeBeyond(root, commit, known) : 0;
  if (commit && size > LARGEST_PARCEL_BYTES) {
    const ref = salvageRef({ name }, commit);
    await setRef(root, ref, commit);
    const error = new UserError(
      "The work is too large for a queue.",
      `It is kept on that machine, as ${ref} in ${root}.`,
    );
    return { delivery: { ...delivery, conclusion: conclusionOf(error), ...untouched } };
  }
  const path = latestSession(workspace, name);
  // The work matters more than a conversation that has outgrown the queue.
  const session = path && Bun.file(path).size <= LARGEST_PARCEL_BYTES ? readSession(path) : undefined;
  return {
    delivery: { ...delivery, message: unit.message, owed: unit.owed, session },
    bundle: size > 0 ? await createBundle(root, `refs/heads/${branch}`, known) : undefined,
  };
}
