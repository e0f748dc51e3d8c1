import { expect, onTestFinished, test } from "bun:test";
import { availableParallelism } from "node:os";
import { admit } from "../../lib/process/admission.ts";
import { noteLoad, readLoad } from "../../lib/store/cache.ts";
import { scratchFiles } from "../support/scratch.ts";

/** Keeps this test's locks apart from those of real checks on the machine. */
function useOwnTempFolder() {
  const { TMPDIR } = process.env;
  process.env.TMPDIR = scratchFiles();
  onTestFinished(() => {
    if (TMPDIR) process.env.TMPDIR = TMPDIR;
    else delete process.env.TMPDIR;
  });
}

/** Asks for room, and says whether it had to wait. `whileWaiting` makes room. */
async function waitsFor(demand, whileWaiting) {
  let waited = false;
  const onWait = () => {
    waited = true;
    whileWaiting();
  };
  using _room = await admit({ alone: false, signal: new AbortController().signal, onWait, ...demand });
  return waited;
}

test("a heavy check waits for another, and one that mostly waits holds nobody up", async () => {
  useOwnTempFolder();
  const heavy = { load: () => ({ cores: availableParallelism() }) };
  const first = await admit({ ...heavy, alone: false, signal: new AbortController().signal, onWait() {} });
  expect(await waitsFor({ load: () => ({ cores: 0.01 }) }, () => {})).toBe(false);
  expect(await waitsFor(heavy, () => first[Symbol.dispose]())).toBe(true);
  expect(await waitsFor(heavy, () => {})).toBe(false);
});

test("checks that ask to be alone take turns however light they are", async () => {
  useOwnTempFolder();
  const alone = { load: () => ({ cores: 0 }), alone: true };
  const first = await admit({ ...alone, signal: new AbortController().signal, onWait() {} });
  expect(await waitsFor(alone, () => first[Symbol.dispose]())).toBe(true);
});

test("a check that was only measured in a crowd gets the machine to itself, once", async () => {
  useOwnTempFolder();
  const workspace = { home: scratchFiles() };
  const demand = { load: () => readLoad(workspace, "make"), alone: false, signal: new AbortController().signal };
  noteLoad(workspace, "make", { cores: 1, isLowerBound: true });
  const first = await admit({ ...demand, onWait() {} });
  expect(await waitsFor({ load: () => ({ cores: 1 }) }, () => first[Symbol.dispose]())).toBe(true);
  expect(first.wasCrowded()).toBe(false);

  noteLoad(workspace, "make", { cores: 2, isLowerBound: false });
  noteLoad(workspace, "make", { cores: 1, isLowerBound: true });
  expect(demand.load()).toMatchObject({ cores: 2, isLowerBound: false });
});
