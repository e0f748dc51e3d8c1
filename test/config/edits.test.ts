import { expect, test } from "bun:test";
import { readEditsFile } from "../../lib/config/edits.ts";
import { scratchFiles } from "../support/scratch.ts";

const read = (edits) => readEditsFile(`${scratchFiles({ "edits.json": edits })}/edits.json`);

test("reads replacements and whole files, also with a BOM and CRLF", () => {
  const edits = [
    { path: "src/a.ts", oldText: "a\r\n", newText: "" },
    { path: "b.txt", content: "" },
  ];
  expect(read(`\uFEFF${JSON.stringify(edits, null, 2).replaceAll("\n", "\r\n")}`)).toEqual(edits);
});

test.each([
  [[], "at least 1"],
  [{ path: "a", content: "" }, "Give a list"],
  [[{ path: "a", oldText: "x" }], "[0]"],
  [[{ path: "a", oldText: "", newText: "x" }], "[0].oldText"],
  [[{ path: "a", oldText: "x", newText: "y", content: "z" }], "[0]"],
  [[{ path: "../a", content: "" }], "[0].path"],
  [[{ path: "/etc/a", content: "" }], "[0].path"],
  [[{ path: ".GIT/config", content: "" }], "[0].path"],
])("refuses %j", (edits, message) => {
  expect(() => read(edits)).toThrow(message);
});
