import { expect, test } from "bun:test";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { initHandoff } from "../../lib/handoff/init.ts";
import { chooseAgents } from "../../lib/handoff/profiles.ts";
import { readQueue } from "../../lib/handoff/queue.ts";
import { readContextFiles, readSettings } from "../../lib/handoff/settings.ts";
import { scratchFiles } from "../support/scratch.ts";
import { project } from "./project.ts";

const profile = (name, role) => `---\nname: ${name}\nacceptanceRole: ${role}\n---\nWork.`;

test("init makes an idle queue, keeps what is there, and does nothing the second time", () => {
  const root = scratchFiles({ "CLAUDE.md": "# Mine" });
  const defaults = readSettings(root);
  expect(initHandoff(root)).toEqual(["tasks.json", ".pi/handoff.json", "CLAUDE.md"]);
  expect(readQueue(root).record.status).toBe("IDLE");
  expect(readSettings(root)).toEqual(defaults);
  expect(readFileSync(`${root}/CLAUDE.md`, "utf8")).toStartWith("# Mine\n\n## ");
  expect(initHandoff(root)).toEqual([]);
});

test("init does not write through a dangling link", () => {
  const [root, outside] = [scratchFiles(), scratchFiles()];
  symlinkSync(`${outside}/new.md`, `${root}/CLAUDE.md`);
  expect(() => initHandoff(root)).toThrow("outside the project");
  expect(readdirSync(outside)).toEqual([]);
});

test.each([{ agentDir: "x" }, { agentsDir: "../x" }, { workLog: { heading: "## Log" } }, { contextFiles: "A.md" }])(
  "refuses the settings %j",
  (settings) => {
    expect(() => readSettings(scratchFiles({ ".pi/handoff.json": settings }))).toThrow(Object.keys(settings)[0]);
  },
);

test("a context file comes once, and never from outside the project", () => {
  const [root, other] = [scratchFiles({ "AGENTS.md": "Rules." }), scratchFiles()];
  for (const folder of [root, other]) symlinkSync(`${root}/AGENTS.md`, `${folder}/CLAUDE.md`);
  expect(readContextFiles(root, readSettings(root))).toEqual([{ path: "AGENTS.md", text: "Rules." }]);
  expect(() => readContextFiles(other, readSettings(other))).toThrow("outside the project");
});

function crew(fields, files) {
  const { root, poll } = project({ gate: "review-after", gate_reason: "Risky.", ...fields }, files);
  const { task, settings } = poll().claim;
  const { worker, gate } = chooseAgents(task, root, settings, { home: scratchFiles(), piAgent: scratchFiles() });
  return [worker.name, gate?.name];
}

test("the crew is the preferred agent if its role fits, else the project's profiles, else presets", () => {
  const files = {
    ".pi/handoff.json": { agentsDir: "team/" },
    "team/a.md": profile("ann", "writer"),
    "team/b.md": profile("bob", "writer"),
    "team/c.md": profile("cy", "read-only"),
    "team/d.md": profile("dee", "Writer"),
  };
  expect(crew({ preferred_agent: "bob" }, files)).toEqual(["bob", "cy"]);
  expect(crew({ preferred_agent: "cy" }, files)).toEqual(["ann", "cy"]);
  expect(() => crew({ preferred_agent: "dee" }, files)).toThrow("dee cannot be used");
  expect(crew({})).toEqual(["builder", "reviewer"]);
  expect(crew({ task_type: "CONSULT", gate: "none" })).toEqual(["scout", undefined]);
});
