import { expect, onTestFinished, test } from "bun:test";
import { availableParallelism } from "node:os";
import { admit } from "../../lib/process/admission.ts";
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
  const heavy = { cores: () => availableParallelism() };
  const first = await admit({ ...heavy, alone: false, signal: new AbortController().signal, onWait() {} });
  expect(await waitsFor({ cores: () => 0.01 }, () => {})).toBe(false);
  expect(await waitsFor(heavy, () => first[Symbol.dispose]())).toBe(true);
  expect(await waitsFor(heavy, () => {})).toBe(false);
});

test("checks that ask to be alone take turns however light they are", async () => {
  useOwnTempFolder();
  const alone = { cores: () => 0, alone: true };
  const first = await admit({ ...alone, signal: new AbortController().signal, onWait() {} });
  expect(await waitsFor(alone, () => first[Symbol.dispose]())).toBe(true);
});
