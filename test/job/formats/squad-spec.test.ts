import { expect, test } from "bun:test";
import { symlinkSync, writeFileSync } from "node:fs";
import { artifactDrift, sha256 } from "../../../lib/job/formats/pinned-file.ts";
import { readJob } from "../../../lib/job/read.ts";
import { scratchFiles } from "../../support/scratch.ts";
import { read, refusal } from "../jobs.ts";

const task = (fields) => ({
  id: "a",
  title: "Do",
  description: "Verify it.",
  agent: "backend",
  depends: [],
  inheritContext: false,
  artifactRefs: [],
  ...fields,
});
const noModel = { model: null, thinking: null };
const spec = (fields) => ({
  schemaVersion: 1,
  goal: "Ship it.",
  tasks: [task()],
  agents: { backend: noModel },
  config: { maxConcurrency: 2, autoUnblock: true, maxRetries: 2 },
  artifacts: [],
  ...fields,
});
const withTask = (fields) => spec({ tasks: [task(fields)] });
const prose = (bytes) => "a ".repeat(bytes / 2);
const text = JSON.stringify(spec());

function artifact(fields) {
  const folder = scratchFiles({ data: "abc" });
  symlinkSync(`${folder}/data`, `${folder}/link`);
  return {
    id: "data",
    sha256: sha256("abc"),
    bytes: 3,
    purpose: "Input",
    ...fields,
    path: `${folder}/${fields?.path ?? "data"}`,
  };
}

test("keeps the exact text, and notes whether the caller knew its hash", async () => {
  const saved = `${JSON.stringify(spec(), null, 2).replaceAll("\n", "\r\n")}\r\n`;
  expect((await read(saved)).spec).toEqual({ text: saved, sha256: sha256(saved), hashConfirmed: false, artifacts: [] });
  expect((await read(saved, {}, { sha256: sha256(saved) })).spec.hashConfirmed).toBe(true);
});

test("the hash is checked before the content", async () => {
  expect((await refusal("not JSON", {}, { sha256: "0".repeat(64) })).code).toBe("SPEC_HASH_MISMATCH");
  expect((await refusal(text, {}, { sha256: sha256(text).toUpperCase() })).code).toBe("SPEC_HASH_MISMATCH");
});

test("a missing or linked spec is unstable", async () => {
  const folder = scratchFiles({ "real.json": text });
  symlinkSync("real.json", `${folder}/link.json`);
  const options = { home: folder, piAgent: folder, currentDir: folder };
  await expect(readJob("link.json", options)).rejects.toThrow("SPEC_UNSTABLE: ");
  await expect(readJob("none.json", { ...options, sha256: sha256(text) })).rejects.toThrow("SPEC_UNSTABLE: ");
});

test.each([
  ["byte-order mark", `\uFEFF${text}`],
  ["duplicate key", text.replace("{", '{"goal":"x",')],
  ["invalid JSON", `${text} x`],
  ["extra: Unknown key", spec({ extra: 1 })],
  ["schemaVersion", spec({ schemaVersion: 2 })],
  ["goal", spec({ goal: "" })],
  ["a list of 129", spec({ tasks: Array.from({ length: 129 }, (_, index) => task({ id: `t${index}` })) })],
  ["inheritContext: Missing", withTask({ inheritContext: undefined })],
  ["tasks[0].id", withTask({ id: "a-" })],
  ["Duplicate id", spec({ tasks: [task(), task()] })],
  ["tasks[1].depends: Found", spec({ tasks: [task(), task({ id: "b", depends: ["a", "a"] })] })],
  ["no task", withTask({ depends: ["b"] })],
  ["A cycle", withTask({ depends: ["a"] })],
  ["not in agents", withTask({ agent: "qa" })],
  ["no agent", spec({ tasks: [task({ agent: "wizard" })], agents: { wizard: noModel } })],
  ["no artifact", withTask({ artifactRefs: ["x"] })],
  ["thinking: Missing", spec({ agents: { backend: { model: null } } })],
  [
    "agents: Found",
    spec({ agents: Object.fromEntries(Array.from({ length: 65 }, (_, index) => [`a${index}`, noModel])) }),
  ],
  ["maxRetries", spec({ config: { maxConcurrency: 1, autoUnblock: true, maxRetries: 21 } })],
  ["artifacts[0].path", spec({ artifacts: [{ id: "a", path: "a", sha256: sha256(""), bytes: 0, purpose: "x" }] })],
])("SPEC_MALFORMED: %s", async (detail, content) => {
  const { message } = await refusal(content);
  expect(message).toStartWith("SPEC_MALFORMED: ");
  expect(message).toContain(detail);
});

test.each([
  ["the file", text.padEnd(1_048_576), text.padEnd(1_048_577)],
  ["the goal", spec({ goal: prose(65_536) }), spec({ goal: `${prose(65_536)}a` })],
  ["a title, in bytes", withTask({ title: "é".repeat(512) }), withTask({ title: "é".repeat(513) })],
  ["a description", withTask({ description: prose(131_072) }), withTask({ description: prose(131_074) })],
  ["Base64", spec({ goal: "A".repeat(4096) }), spec({ goal: "A".repeat(4097) })],
  [
    "all text",
    ...[131_068, 131_070].map((size) =>
      spec({ tasks: [..."abcd"].map((id) => task({ id, description: prose(size) })) }),
    ),
  ],
])("the budget for %s", async (_, within, over) => {
  expect((await read(within)).format).toBe("squad-spec");
  expect((await refusal(over)).code).toBe("SPEC_TOO_LARGE");
});

test.each([
  ["ARTIFACT_UNSTABLE", { path: "missing" }],
  ["ARTIFACT_UNSTABLE", { path: "link" }],
  ["ARTIFACT_UNSTABLE", { path: "." }],
  ["ARTIFACT_INVALID", { path: "x".repeat(300) }],
  ["ARTIFACT_SIZE_MISMATCH", { bytes: 4 }],
  ["ARTIFACT_HASH_MISMATCH", { sha256: sha256("abd") }],
])("%s", async (code, fields) => {
  expect((await refusal(spec({ artifacts: [artifact(fields)] }))).code).toBe(code);
});

test("an artifact that changes later is reported", async () => {
  const job = await read(spec({ tasks: [task({ artifactRefs: ["data"] })], artifacts: [artifact()] }));
  expect(artifactDrift(job.spec.artifacts)).toEqual([]);
  writeFileSync(job.spec.artifacts[0].path, "abd");
  expect(artifactDrift(job.spec.artifacts)).toEqual([expect.stringContaining("ARTIFACT_HASH_MISMATCH")]);
});
