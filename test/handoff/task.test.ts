import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import * as fc from "fast-check";
import { UserError } from "../../lib/errors.ts";
import { readQueue } from "../../lib/handoff/queue.ts";
import { parsePendingTask } from "../../lib/handoff/task.ts";
import { SEED } from "../job/jobs.ts";
import { scratchFiles } from "../support/scratch.ts";
import { project } from "./project.ts";

test("reads a task, with paths made plain", () => {
  const { root, plan } = project({ gate: "review-after", gate_reason: "Risky.", scope: ["link/new/", "README.md"] });
  symlinkSync("src", `${root}/link`);
  plan({ working_dir: `${root}/src` });
  expect(parsePendingTask(readQueue(root))).toEqual({
    id: "T-1",
    type: "IMPLEMENT",
    role: "writer",
    gate: { type: "review-after", reason: "Risky." },
    instruction: "Add it.",
    acceptance: ["It is there."],
    workingDir: "src",
    scope: ["src/new", "README.md"],
  });
});

test.each([
  ["task_id", { task_id: "a\nb" }],
  ["task_id", { task_id: "a".repeat(201) }],
  ["task_type", { task_type: "implement" }],
  ["required_role", { required_role: "admin" }],
  ["required_role", { required_role: "read-only" }],
  ["preferred_agent", { preferred_agent: "a".repeat(129) }],
  ["gate", { gate: "later" }],
  ["gate", { task_type: "REVIEW", gate: "review-after", gate_reason: "x" }],
  ["gate_reason", { gate: "consult-before" }],
  ["instruction", { instruction: " " }],
  ["instruction", { instruction: "é".repeat(16_385) }],
  ["working_dir", { working_dir: "missing" }],
  ["working_dir", { working_dir: "src/a.ts" }],
  ["working_dir", { working_dir: ".." }],
  ["working_dir", { working_dir: "out" }],
  ["scope", { scope: [] }],
  ["scope", { scope: Array(33).fill("src") }],
  ...[".", "../x", "/etc", "a\\b", ".git/hooks", " src", "out/x"].map((path) => ["scope[0]", { scope: [path] }]),
  ["acceptance_criteria[0]", { acceptance_criteria: [""] }],
  ["plan_ref", { plan_ref: "a".repeat(2049) }],
  ["created_at", { created_at: "soon" }],
  ["created_by", { created_by: "me" }],
])("rejects a bad %s (%#)", (field, fields) => {
  const { root, poll, record } = project(fields);
  symlinkSync(scratchFiles(), `${root}/out`);
  expect(poll().type).toBe("refused");
  expect(record().status).toBe("ERROR");
  expect(record().error.split("\n")).toEqual(["Rejected PENDING task:", expect.stringContaining(`  ${field}: `)]);
});

test("with any value in any field, the task is claimed or refused, or the file is left alone", () => {
  const { poll, plan, text, write, record } = project();
  const sound = text();
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.string({ unit: "binary" }),
    fc.array(fc.string({ unit: "binary" })),
  );
  const property = fc.property(fc.constantFrom(...Object.keys(record())), junk, (key, value) => {
    write("tasks.json", sound);
    plan({ [key]: value });
    const before = text();
    try {
      const { type } = poll();
      expect(record().status).toBe(type === "claimed" ? "RUNNING" : "ERROR");
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
      expect(text()).toBe(before);
    }
  });
  fc.assert(property, SEED);
}, 60_000);
