import { readFileSync, writeFileSync } from "node:fs";
import { initHandoff } from "../../lib/handoff/init.ts";
import { readSettings } from "../../lib/handoff/settings.ts";
import { claimNext } from "../../lib/handoff/transitions.ts";
import { scratchFiles } from "../support/scratch.ts";

export const NOW = new Date("2027-01-04T09:30:15Z");

const PENDING = {
  status: "PENDING",
  task_id: "T-1",
  task_type: "IMPLEMENT",
  instruction: "Add it.",
  scope: ["src/"],
  acceptance_criteria: ["It is there."],
  created_at: "2027-01-04T09:00:00Z",
};

export const run = (agent, fields) => ({
  agent,
  run_id: `${agent}-1`,
  status: "COMPLETE",
  model: "p/m",
  thinking: "off",
  result: "Done.",
  ...fields,
});
export const completed = (fields) => ({
  status: "COMPLETE",
  result: "Added it.",
  worker: run("builder"),
  filesChanged: ["src/a.ts"],
  ...fields,
});

/** A project after `--init`, whose planner has queued a valid task, changed by `fields`. */
export function project(fields = {}, files = {}) {
  const root = scratchFiles({ "src/a.ts": "", ...files });
  initHandoff(root);
  const text = (name = "tasks.json") => readFileSync(`${root}/${name}`, "utf8");
  const write = (name, content) => writeFileSync(`${root}/${name}`, content);
  const record = () => JSON.parse(text());
  const plan = (changes) => write("tasks.json", JSON.stringify({ ...record(), ...changes }, null, 2));
  plan({ ...PENDING, ...fields });
  return { root, text, write, record, plan, poll: () => claimNext(root, readSettings(root), NOW) };
}
