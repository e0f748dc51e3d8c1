import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { readGates, recordGate, recordLoopEvent, recordTiming } from "../../lib/spec/records.ts";
import { TaskFile } from "../../lib/spec/task-file.ts";
import { createAutoTask, createTask, listTasks, readTask, taskPath, updateTask } from "../../lib/spec/task-folder.ts";
import { scratchFiles } from "../support/scratch.ts";

const FILE = `---
id: TASK_0007
state: in_progress
phase: grill
created_at: 2026-03-01T10:00:00.000Z
title: Fix: "quotes" # and [more]
# a note
owner: ann
---
Read me first.

## my notes
Keep   this.


## raw prompt

Add a flag.
`;
const withFile = (text, id = "TASK_0007") => scratchFiles({ [`.pi-tasks/${id}.md`]: text });

describe("reading", () => {
  test.each([
    ["as it is", FILE],
    ["with a BOM and CRLF", `\uFEFF${FILE.replaceAll("\n", "\r\n")}`],
    ["with stray blanks", `\n${FILE.replaceAll("\n", "  \n")}\n\n`],
    ["in other cases", FILE.replace("phase: grill", "Phase: Grill").replace("raw prompt", "Raw Prompt")],
  ])("%s", (_, text) => {
    const task = readTask(withFile(text), "7");
    expect([task.id, task.state, task.phase, task.field("title"), task.section("raw prompt")]).toEqual([
      "TASK_0007",
      "in_progress",
      "grill",
      'Fix: "quotes" # and [more]',
      "Add a flag.",
    ]);
  });

  test.each([
    ["---\n", "", "has no front matter"],
    ["state: in_progress\n", "", "has no state"],
    ["grill", "grilling", 'unknown phase "grilling"'],
    ["owner: ann", "phase: done", "sets phase more than once"],
    ["owner: ann", "gaffer_format: 2", "newer gaffer"],
    ["TASK_0007", "TASK_0001", 'has the id "TASK_0001"'],
    ["my notes", "raw prompt", "more than one section"],
  ])("%j changed to %j is refused", (from, to, message) => {
    expect(() => readTask(withFile(FILE.replace(from, to)), "7").section("raw prompt")).toThrow(message);
  });

  test("ids are taken as people type them, and are never paths", () => {
    const root = withFile(FILE);
    for (const id of ["0007", "task_0007", ".pi-tasks/TASK_0007.md"]) expect(readTask(root, id).id).toBe("TASK_0007");
    expect(() => readTask(root, "../7")).toThrow("not a task id");
    expect(() => readTask(root, "auto_7")).toThrow("There is no task TASK_AUTO_0007.");
  });

  test("a listing is in order, and a broken file hides no other", () => {
    const root = withFile("broken", "TASK_9999");
    createAutoTask(root, "a");
    createTask(root, "b");
    writeFileSync(join(root, ".pi-tasks/TASK_PLAN_0001.md"), "");
    expect(listTasks(root).map(({ id, task, problem }) => [id, task?.phase ?? problem])).toEqual([
      ["TASK_9999", expect.stringContaining("no front matter")],
      ["TASK_10000", "refine"],
      ["TASK_AUTO_0001", "done"],
    ]);
    expect(listTasks(scratchFiles())).toEqual([]);
  });
});

describe("writing", () => {
  test("keeps unknown keys and sections, and edits made since the last read", () => {
    const root = withFile(FILE);
    readTask(root, "7");
    const edited = FILE.replace("a flag", "two flags");
    writeFileSync(taskPath(root, "7"), edited);
    const task = updateTask(root, "7", (task) => {
      task.set({ phase: "compose" });
      task.setSection("research", "Found.");
    });
    const expected = edited
      .replace("grill", "compose")
      .replace("ann\n", `ann\nupdated_at: ${task.field("updated_at")}\n`);
    expect(readFileSync(taskPath(root, "7"), "utf8")).toBe(`${expected}\n## research\n\nFound.\n`);
  });

  test("a heading of the user's that resembles a section is not overwritten", () => {
    const task = new TaskFile(`${FILE}## Research\nMine.`, "f");
    task.setSection("research", "Found.");
    expect([task.section("research"), task.section("Research")]).toEqual(["Found.", "Mine."]);
  });

  test("a change that fails, or is too large, leaves the file as it was", () => {
    const root = withFile(FILE);
    expect(() => updateTask(root, "7", (task) => task.setSection("spec", "a".repeat(9e6)))).toThrow("limit");
    expect(readFileSync(taskPath(root, "7"), "utf8")).toBe(FILE);
  });

  test("any bodies and titles come back, and no body line starts a section", () => {
    const line = fc.oneof(
      fc.string({ unit: "grapheme" }),
      fc.constantFrom("## spec", "  ## a", "---", "", "a\u2028## b"),
    );
    const body = fc.array(line).map((lines) => lines.join("\n").trim());
    const name = fc.constantFrom("raw prompt", "spec", "grill Q&A", "feature prompt", "tasks");
    const id = fc.constantFrom("TASK_0007", "TASK_AUTO_0007");
    const property = fc.property(id, fc.array(fc.tuple(name, body)), body, (id, writes, title) => {
      let text = `---\nid: ${id}\nstate: pending\nphase: done\ncreated_at: now\n---\n`;
      if (id.includes("AUTO")) text += "## feature prompt\n## tasks\n";
      const names = new Set([...text.matchAll(/^## (.*)/gm)].map(([, name]) => name));
      for (const [name, body] of writes) {
        const task = new TaskFile(text, "f");
        task.set({ title });
        task.setSection(name, body);
        names.add(name);
        text = task.toString();
      }
      const task = new TaskFile(text, "f");
      for (const [name, body] of new Map(writes)) expect(task.section(name)).toBe(body);
      if (writes.length > 0) expect(task.field("title")).toBe(title.replace(/\s+/g, " "));
      expect([...text.matchAll(/^## (.*)/gm)].map(([, name]) => name)).toEqual([...names]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("racing processes get different ids and leave no drafts", async () => {
    const root = scratchFiles();
    const code = `const { createTask } = await import("${import.meta.resolve("../../lib/spec/task-folder.ts")}");
      for (let n = 0; n < 25; n++) createTask(${JSON.stringify(root)}, process.pid + " " + n);`;
    await Promise.all([1, 2, 3, 4].map(() => Bun.$`${process.execPath} -e ${code}`.quiet()));
    expect(new Set(listTasks(root).map(({ task }) => task.section("raw prompt"))).size).toBe(100);
    expect(readdirSync(join(root, ".pi-tasks"))).toHaveLength(100);
  }, 60_000);
});

test("gates, timings and loop events are appended below what is there", () => {
  const task = new TaskFile(`${FILE}## gates\nA note.\n- 2026-03-01T10:05:00Z verify: FAIL\n`, "f");
  const at = new Date("2026-03-02");
  recordGate(task, "verify", "PASS\n## all: good", at);
  recordLoopEvent(task, "grill: loop", at);
  for (const milliseconds of [1200, 300]) recordTiming(task, "refine", milliseconds);

  const saved = new TaskFile(task.toString(), "f");
  expect(readGates(saved)).toEqual([
    { at: "2026-03-01T10:05:00Z", name: "verify", result: "FAIL" },
    { at: at.toISOString(), name: "verify", result: "PASS ## all: good" },
  ]);
  expect(saved.section("gates")).toStartWith("A note.");
  expect(saved.section("loop events")).toBe(`- ${at.toISOString()} grill: loop`);
  expect(saved.section("phase timings")).toBe("- refine: 1.2 s\n- refine: 0.3 s");
});
