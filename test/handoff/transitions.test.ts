import { expect, test } from "bun:test";
import { chmodSync, readdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { readQueue, updateQueue } from "../../lib/handoff/queue.ts";
import { closeClaim, isStillClaimed } from "../../lib/handoff/transitions.ts";
import { completed, NOW, project, run } from "./project.ts";

const gated = { gate: "review-after", gate_reason: "Risky." };
const review = (fields) => ({ gate: "review-after", ...run("reviewer", fields) });

test("a task goes from PENDING through RUNNING to COMPLETE, with a report and a log line", () => {
  const { poll, record, text } = project({ ...gated, error: "old", result: "old", report: { version: 1 } });
  const { claim } = poll();
  expect(record()).toMatchObject({
    status: "RUNNING",
    started_at: NOW.toISOString(),
    updated_by: "pi",
    error: "",
    result: "",
    report: null,
  });

  closeClaim(claim, completed({ gates: [review()], testsRun: ["npm test", "npm test"] }), NOW);
  expect(record()).toMatchObject({
    status: "COMPLETE",
    assigned_agent: "builder",
    files_changed: ["src/a.ts"],
    tests_run: ["npm test"],
  });
  expect(record().report).toEqual({
    version: 1,
    captured_at: NOW.toISOString(),
    worker: run("builder"),
    gate_evidence: [{ ...review(), independent: true }],
    async_status: { checked: true, pending_run_ids: [], failed_run_ids: [] },
  });
  expect(text("CLAUDE.md")).toEndWith("## Work Log\n\n2027-01-04 09:30 | T-1 | COMPLETE | Added it.\n");
  expect(poll()).toEqual({ type: "idle" });
});

test("unknown keys keep their text, also those added during the run, and the file keeps its mode", () => {
  const { root, poll, text, write } = project({ report: undefined });
  write("tasks.json", `\uFEFF${text().replace("{", '{\n  "ticket": 12345678901234567890,').replaceAll("\n", "\r\n")}`);
  chmodSync(`${root}/tasks.json`, 0o640);
  const { claim } = poll();
  write("tasks.json", text().replace("{", '{\n  "note": 1.10,'));
  expect(closeClaim(claim, completed()).record.status).toBe("COMPLETE");
  expect(text()).toStartWith('{\n  "note": 1.10,\n  "ticket": 12345678901234567890,');
  expect(statSync(`${root}/tasks.json`).mode & 0o777).toBe(0o640);
  expect(readdirSync(root).sort()).toEqual([".pi", "CLAUDE.md", "src", "tasks.json"]);
});

test.each([{ status: "IDLE" }, { status: "PENDING" }, { task_id: "T-2" }, { scope: ["lib"] }, { started_at: "" }])(
  "a task changed mid-run by %j is not overwritten",
  (changes) => {
    const { poll, plan, text } = project();
    const { claim } = poll();
    expect(isStillClaimed(claim)).toBe(true);
    plan(changes);
    const before = [text(), text("CLAUDE.md")];
    expect(isStillClaimed(claim)).toBe(false);
    expect(closeClaim(claim, completed())).toBeUndefined();
    expect([text(), text("CLAUDE.md")]).toEqual(before);
  },
);

test("a write loses to a planner who wrote since the read", () => {
  const { root, plan, record } = project();
  const stale = readQueue(root);
  plan({ task_id: "T-2" });
  expect(updateQueue(stale, { status: "RUNNING" })).toBeUndefined();
  expect(record()).toMatchObject({ task_id: "T-2", status: "PENDING" });
});

test("a RUNNING task without an owner ends as ERROR", () => {
  const { poll, record, text } = project({ status: "RUNNING" });
  expect(poll()).toMatchObject({ type: "refused", id: "T-1" });
  expect(record()).toMatchObject({ status: "ERROR", error: expect.stringContaining("unowned RUNNING") });
  expect(text("CLAUDE.md")).toContain("| T-1 | ERROR | ");
});

test.each([
  ["invalid JSON", (text) => text.slice(0, -5)],
  ["schema_version", (text) => text.replace(": 3", ": 2")],
  ["status: Found", (text) => text.replace("PENDING", "pending")],
  ["plan_ref: Missing", (text) => text.replace("plan_ref", "planRef")],
  ["task_id is blank", (text) => text.replace("T-1", " ")],
  ["larger than the limit", (text) => text.padEnd(256 * 1024 + 1)],
])("leaves the file alone on: %s", (message, damage) => {
  const { poll, text, write } = project();
  const damaged = damage(text());
  write("tasks.json", damaged);
  expect(poll).toThrow(message);
  expect(text()).toBe(damaged);
});

test("refuses a linked queue", () => {
  const { root, poll } = project();
  renameSync(`${root}/tasks.json`, `${root}/real.json`);
  symlinkSync("real.json", `${root}/tasks.json`);
  expect(poll).toThrow("not a link");
});

test.each([
  ["no result", {}, { result: " " }],
  ["No worker finished", {}, { worker: run("builder", { status: "ERROR" }) }],
  ["outside the scope: src2/a.ts", {}, { filesChanged: ["src/a.ts", "src2/a.ts"] }],
  ["read-only task changed", { task_type: "CONSULT" }, {}],
  ["did not run", gated, {}],
  ["did not finish", gated, { gates: [review({ status: "ERROR" })] }],
  ["its own", gated, { gates: [review({ agent: "builder" })] }],
  ["has no review-after gate", {}, { gates: [review()] }],
])("COMPLETE becomes ERROR: %s", (message, fields, ending) => {
  const { poll, record } = project(fields);
  closeClaim(poll().claim, completed(ending));
  expect(record()).toMatchObject({ status: "ERROR", error: expect.stringContaining(message) });
});

test("a long ending is cut to the limits, says so, and can be read back", () => {
  const { root, poll } = project();
  const filesChanged = Array.from({ length: 150 }, (_, index) => `src/${index}${"é".repeat(3000)}`);
  closeClaim(poll().claim, completed({ result: "😀".repeat(9000), filesChanged }));
  const { status, result, files_changed } = readQueue(root).record;
  expect([status, files_changed.length, result.isWellFormed()]).toEqual(["COMPLETE", 100, true]);
  expect(result.length).toBeLessThanOrEqual(8000);
  expect(result).toEndWith("100 of 150 files.");
});

test("a work log that cannot take the line turns COMPLETE into ERROR, unless there is to be none", () => {
  const logged = project();
  logged.write("CLAUDE.md", "## Work Log\n## Later\n");
  closeClaim(logged.poll().claim, completed());
  expect(logged.record()).toMatchObject({
    status: "ERROR",
    result: "Added it.",
    error: expect.stringContaining("not the last"),
  });
  expect(logged.text("CLAUDE.md")).toBe("## Work Log\n## Later\n");

  const unlogged = project({}, { ".pi/handoff.json": { workLog: null } });
  expect(closeClaim(unlogged.poll().claim, completed()).record.status).toBe("COMPLETE");
  expect(readdirSync(unlogged.root)).not.toContain("CLAUDE.md");
});
