import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { acquireLock, tryLock } from "./lock.ts";
import { machineFolder } from "./machine.ts";

/** What is known of how many cores a command keeps busy. */
export interface Load {
  cores: number;
  /** It may have wanted more than it got. */
  isLowerBound?: boolean;
}

export interface Demand {
  /** Undefined if the command has never run. Asked again while waiting. */
  load(): Load | undefined;
  /** Take turns with every other command that asks for this, whatever the load. */
  alone: boolean;
  signal: AbortSignal;
  onWait(): void;
  /** The whole machine was all but idle while a new command ran, so that mostly waits. */
  onIdle?(load: Load): void;
}

export interface Room extends Disposable {
  /** Whether others have kept the command from cores that it could have used. */
  wasCrowded(): boolean;
}

const MOSTLY_WAITING_CORES = 0.25;
const CROWDED_SHARE = 0.85;
const SAMPLE_MS = 100;
const IDLE_SAMPLE_MS = 250;

/** Waits until the machine has room for a command, and holds that room until disposed. */
export async function admit(demand: Demand): Promise<Room> {
  const { load, alone, signal, onWait, onIdle } = demand;
  const total = availableParallelism();
  using held = new DisposableStack();
  if (alone) held.use(await acquireLock(lockPath("alone"), signal, onWait));
  const taken = alone ? total : await gatherCores(demand, held);
  if (onIdle) held.use(watchForIdleness(load, onIdle));

  const busyCores = startSample();
  const room = held.move();
  return {
    wasCrowded: () => taken < total && busyCores() > CROWDED_SHARE * total,
    [Symbol.dispose]: () => room.dispose(),
  };
}

/** There is one lock for each core. Returns how many it took, which is fewer than needed if the machine is idle. */
async function gatherCores({ load, signal, onWait }: Demand, held: DisposableStack): Promise<number> {
  const total = availableParallelism();
  const needed = (): number => Math.min(total, coresFor(load()));
  if (needed() === 0) return 0;

  // One gatherer at a time, so that two never hold half of the cores each.
  using _turnstile = await acquireLock(lockPath("turnstile"), signal, onWait);
  for (let taken = 0; ; ) {
    for (let core = 0; core < total && taken < needed(); core++) {
      if (held.use(tryLock(lockPath(`core-${core}`)))) taken++;
    }
    if (taken >= needed()) return taken;
    onWait();
    if ((await busyCoresOver(SAMPLE_MS)) < MOSTLY_WAITING_CORES * total) return taken;
    signal.throwIfAborted();
  }
}

function coresFor({ cores, isLowerBound }: Load = { cores: 1 }): number {
  if (cores < MOSTLY_WAITING_CORES) return 0;
  // One run with the machine to itself shows what it really needs.
  return isLowerBound ? Number.POSITIVE_INFINITY : Math.max(1, Math.round(cores));
}

/** Or all that want to run a new command would be held up until its first run ends. */
function watchForIdleness(load: Demand["load"], onIdle: (load: Load) => void): Disposable {
  let isRunning = true;
  const watch = async (): Promise<void> => {
    while (isRunning && load() === undefined) {
      const cores = await busyCoresOver(IDLE_SAMPLE_MS);
      if (isRunning && cores < MOSTLY_WAITING_CORES) return onIdle({ cores, isLowerBound: true });
    }
  };
  // It only saves time.
  watch().catch(() => {});
  return {
    [Symbol.dispose]() {
      isRunning = false;
    },
  };
}

async function busyCoresOver(ms: number): Promise<number> {
  const busyCores = startSample();
  await Bun.sleep(ms);
  return busyCores();
}

/** Returns a function that tells how many cores the machine has kept busy since. */
function startSample(): () => number {
  const busyMs = (): number => cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0);
  const [before, startedAt] = [busyMs(), performance.now()];
  return () => (busyMs() - before) / (performance.now() - startedAt);
}

function lockPath(name: string): string {
  return join(machineFolder(), name);
}
