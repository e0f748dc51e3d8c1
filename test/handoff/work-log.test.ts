import { expect, test } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import { appendWorkLog, findLogHeading } from "../../lib/handoff/work-log.ts";
import { scratchFiles } from "../support/scratch.ts";
import { NOW } from "./project.ts";

const log = { file: "CLAUDE.md", heading: "Work Log" };
const entry = { time: NOW, id: "T-1", status: "ERROR", summary: "It broke.\n## Oops" };
const LINE = "2027-01-04 09:30 | T-1 | ERROR | It broke. ## Oops";

test.each([
  ["last", "## Notes\n## 8. work log (newest last)\n### January\n"],
  ["last", "## Work Log\n````\n```\n## Sample\n````\n"],
  ["missing", "```\n## Work Log\n```\n## Work Logs\n"],
  ["repeated", "## Work Log\n## Work Log\n"],
  ["followed", "## Work Log\n## Notes\n"],
])("the heading is %s in %j", (place, text) => {
  expect(findLogHeading(text, "Work Log")).toBe(place);
});

test("appends one line in the file's own style", () => {
  const root = scratchFiles({ "CLAUDE.md": "\uFEFF## Work Log\r\nold" });
  appendWorkLog(root, log, entry);
  expect(readFileSync(`${root}/CLAUDE.md`, "utf8")).toBe(`\uFEFF## Work Log\r\nold\r\n${LINE}\r\n`);
});

test("follows a link inside the project, but not out of it", () => {
  const [root, other] = [scratchFiles({ "AGENTS.md": "## Work Log\n" }), scratchFiles()];
  for (const folder of [root, other]) symlinkSync(`${root}/AGENTS.md`, `${folder}/CLAUDE.md`);
  expect(() => appendWorkLog(other, log, entry)).toThrow("outside the project");
  appendWorkLog(root, log, entry);
  expect(readFileSync(`${root}/AGENTS.md`, "utf8")).toBe(`## Work Log\n${LINE}\n`);
});
