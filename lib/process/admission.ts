import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { acquireLock, tryLock } from "./lock.ts";
import { machineFolder } from "./machine.ts";

export interface Demand {
  /** How many cores the command kept busy before, if it has run. Asked again while waiting. */
  cores(): number | undefined;
  /** Take turns with every other command that asks for this, whatever the load. */
  alone: boolean;
  signal: AbortSignal;
  onWait(): void;
  /** The whole machine was all but idle while a command ran whose needs are not known yet, so it mostly waits. */
  onIdle?(cores: number): void;
}

const MOSTLY_WAITING_CORES = 0.25;
const SAMPLE_MS = 100;
const IDLE_SAMPLE_MS = 250;

/** Waits until the machine has room for a command, and holds that room until disposed. There is one lock for each core. */
export async function admit({ cores, alone, signal, onWait, onIdle }: Demand): Promise<Disposable> {
  const lockPath = (name: string): string => join(machineFolder(), name);
  if (alone) return acquireLock(lockPath("alone"), signal, onWait);

  const total = availableParallelism();
  const needed = (): number => {
    const used = cores() ?? 1;
    return used < MOSTLY_WAITING_CORES ? 0 : Math.min(total, Math.max(1, Math.round(used)));
  };
  using room = new DisposableStack();
  if (needed() === 0) return room.move();

  // One gatherer at a time, so that two never hold half of the cores each.
  using _turnstile = await acquireLock(lockPath("turnstile"), signal, onWait);
  for (let taken = 0; ; ) {
    for (let core = 0; core < total && taken < needed(); core++) {
      if (room.use(tryLock(lockPath(`core-${core}`)))) taken++;
    }
    if (taken >= needed()) break;
    onWait();
    if ((await busyCores(SAMPLE_MS)) < MOSTLY_WAITING_CORES * total) break;
    signal.throwIfAborted();
  }
  if (onIdle) room.use(watchForIdleness(cores, onIdle));
  return room.move();
}

/** Or all that want to run a new command would be held up until its first run ends. */
function watchForIdleness(cores: Demand["cores"], onIdle: (cores: number) => void): Disposable {
  let isRunning = true;
  const watch = async (): Promise<void> => {
    while (isRunning && cores() === undefined) {
      const busy = await busyCores(IDLE_SAMPLE_MS);
      if (isRunning && busy < MOSTLY_WAITING_CORES) return onIdle(busy);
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

async function busyCores(sampleMs: number): Promise<number> {
  const busyMs = (): number => cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0);
  const before = busyMs();
  await Bun.sleep(sampleMs);
  return (busyMs() - before) / sampleMs;
}
