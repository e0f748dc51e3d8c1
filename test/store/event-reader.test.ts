import { expect, test } from "bun:test";
import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EventReader } from "../../lib/store/event-reader.ts";
import { readRecord } from "../../lib/store/files.ts";
import { scratchFiles } from "../support/scratch.ts";

test("a reader waits for a torn line, follows a new run, and takes only the end of a large log", () => {
  const folder = scratchFiles();
  const path = join(folder, "events.jsonl");
  const reader = new EventReader(path);
  expect(reader.read()).toEqual([]);

  writeFileSync(path, '{"n":1}\n{"n"');
  expect(reader.read()).toEqual([{ n: 1 }]);
  appendFileSync(path, ":2}\n");
  expect(reader.read()).toEqual([{ n: 2 }]);

  renameSync(path, `${path}.old`);
  writeFileSync(path, '{"n":3}\n{"n":4}\n{"n":5}\n');
  expect(reader.read()).toHaveLength(3);

  appendFileSync(path, `${'{"n":0}\n'.repeat(100_000)}{"n":6}\n`);
  expect([reader.read().at(-1), reader.skippedBytes > 0]).toEqual([{ n: 6 }, true]);
});

test("a record of a later format, or a damaged one, is refused by name", () => {
  const folder = scratchFiles({ later: '{"format":2}', damaged: '{"format' });
  expect(() => readRecord(join(folder, "later"))).toThrow("has format 2");
  expect(() => readRecord(join(folder, "damaged"))).toThrow("is damaged");
});
