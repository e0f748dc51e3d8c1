import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { acquireLock, isLocked, tryLock } from "../../lib/process/lock.ts";
import { scratchFiles } from "../support/scratch.ts";

const LOCK_MODULE = JSON.stringify(join(import.meta.dir, "../../lib/process/lock.ts"));
const runWithLocks = (code, cwd) =>
  Bun.spawn([process.execPath, "-e", `import { acquireLock, isLocked } from ${LOCK_MODULE}; ${code}`], {
    cwd,
    stdin: "pipe",
  });

test("a lock excludes its own process too, survives a probe and a collection, and is free once released", () => {
  const folder = scratchFiles();
  const path = join(folder, "lock");
  const { release } = tryLock(path);
  Bun.gc(true);
  expect([isLocked(path), tryLock(path), isLocked(path)]).toEqual([true, undefined, true]);
  release();
  expect(isLocked(path)).toBe(false);
});

test("it dies with its holder", async () => {
  const folder = scratchFiles();
  const path = join(folder, "lock");
  const holder = runWithLocks('await acquireLock("lock"); console.log("held"); await Bun.stdin.text();', folder);
  await holder.stdout.getReader().read();
  using _lock = await acquireLock(path, undefined, () => holder.kill("SIGKILL"));
  await holder.exited;
  expect(holder.signalCode).toBe("SIGKILL");
});

test("processes that contend and probe lose no update", async () => {
  const folder = scratchFiles({ count: "0" });
  const increments = `for (let i = 0; i < 50; i++) {
    isLocked("lock");
    using lock = await acquireLock("lock");
    await Bun.write("count", String(Number(await Bun.file("count").text()) + 1));
  }`;
  await Promise.all([1, 2, 3, 4].map(() => runWithLocks(increments, folder).exited));
  expect(readFileSync(join(folder, "count"), "utf8")).toBe("200");
});
