import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { Attachments } from "../../../lib/job/run/attachments.ts";
import { Ledger } from "../../../lib/job/run/ledger.ts";
import { recordOutcome } from "../../../lib/job/run/record-outcome.ts";
import { newTask } from "../../../lib/job/task.ts";
import { readJobGraph } from "../../../lib/store/jobs.ts";
import { sessionsFolder } from "../../../lib/store/sessions.ts";
import { scratchFiles } from "../../support/scratch.ts";

const writer = (id, after = []) => newTask({ id, field: id, agent: "builder", kind: "writer", prompt: id, after });

function openLedger(tasks, more = {}) {
  const work = scratchFiles();
  const job = { name: "job", tasks, agents: {}, integratedChecks: [], config: { limits: { repairs: 2 } }, ...more };
  const ledger = new Ledger({ work, gitDir: "git" }, { job, orderings: {} });
  ledger.replan({});
  return ledger;
}

const resultOf = (id, report) => ({
  unit: `job-${id}`,
  run: 1,
  outcome: "VERIFIED",
  summary: "",
  usage: { cost: 0 },
  report,
});

test("reopening a task leaves no finished task on top of an unfinished one, and touches no other", () => {
  const edges = fc.array(fc.uniqueArray(fc.nat(7), { maxLength: 3 }), { minLength: 1, maxLength: 8 });
  const property = fc.property(edges, fc.nat(), (lists, pick) => {
    const parentsOf = (index) => lists[index].filter((other) => other < index).map((other) => `t${other}`);
    const ledger = openLedger(lists.map((_, index) => writer(`t${index}`, parentsOf(index))));
    for (const { id } of ledger.queue) ledger.update(id, { state: "succeeded" });
    const reopened = `t${pick % lists.length}`;
    ledger.reopen(reopened);

    const { tasks } = readJobGraph(ledger.workspace, "job");
    const waiting = tasks.filter(({ state }) => state === "waiting").map(({ id }) => id);
    const expected = tasks.filter(
      ({ id, after }) => id === reopened || after.some((parent) => waiting.includes(parent)),
    );
    expect(waiting).toEqual(expected.map(({ id }) => id));
  });
  fc.assert(property, { seed: 6, numRuns: 40 });
});

test("a worker whose conversation lacks part of the spec has not succeeded", () => {
  const text = "0123456789".repeat(5000);
  const stateWith = (role, content) => {
    const ledger = openLedger([writer("x")], { spec: { text, sha256: "" } });
    const folder = join(sessionsFolder(ledger.workspace, "job-x"), "1");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "session.jsonl"), `${JSON.stringify({ message: { role, content } })}\n`);
    recordOutcome(ledger, ledger.graph.task("x"), resultOf("x", { summary: "Done." }));
    return ledger.state("x");
  };
  expect(stateWith("user", [{ text }])).toBe("succeeded");
  expect(stateWith("user", text.slice(0, 10_000))).toBe("failed");
  expect(stateWith("assistant", [{ text }])).toBe("failed");
});

test.each([
  ["## Verdict: PASS", "succeeded"],
  ["## Verdict: PASS WITH ISSUES", "rejected"],
  ["## Verdict: PASS\n## Verdict: **FAIL**", "rejected"],
  ["All tests pass.", "failed"],
])("QA that writes %j has %s", (summary, state) => {
  const ledger = openLedger([{ ...writer("qa"), qaOf: [] }]);
  recordOutcome(ledger, ledger.graph.task("qa"), resultOf("qa", { summary }));
  expect(ledger.state("qa")).toBe(state);
});

test("what a prompt has no room for can be read in parts", async () => {
  const attachments = new Attachments();
  expect([attachments.fit("note", "short", 10), attachments.tools]).toEqual(["short", []]);
  const text = Array.from({ length: 20_000 }, (_, line) => `${line} ünïcödé ✓\n`).join("");
  expect(attachments.fit("patch", text, 10)).toContain('read_attachment gives all of "patch"');

  const [tool] = attachments.tools;
  const count = Number(/of (\d+)/.exec(await tool.run({ name: "patch" }))[1]);
  const parts = await Promise.all(
    Array.from({ length: count }, (_, index) => tool.run({ name: "patch", part: index + 1 })),
  );
  expect(count).toBeGreaterThan(1);
  expect(parts.map((part) => part.replace(/^.*\n/, "")).join("") === text).toBe(true);
});
