import { expect, test } from "bun:test";
import { findPackages, findUrls } from "../../lib/research/mentions.ts";
import { scratchFiles } from "../support/scratch.ts";

test.each([
  ["See https://a.example/x?y=1#z, then https://a.example/x?y=1#z.", ["https://a.example/x?y=1#z"]],
  ["[docs](https://a.example/A_(b)) and <http://[::1]:80/x>", ["https://a.example/A_(b)", "http://[::1]:80/x"]],
  ["(at `https://a.example`) but not https:// or ftp://b.example", ["https://a.example"]],
])("URLs in %j", (text, urls) => expect(findUrls(text)).toEqual(urls));

test.each([
  ["Validate it with Zod.", ["zod"]],
  ["Move from zod to zod@4, and use zod/mini", ["zod@4"]],
  ["Run npm install -D left-pad@1.3.0.", ["left-pad@1.3.0"]],
  ['Like import { x } from "dayjs"; not import y from "./y"', ["dayjs"]],
  ["Use the `ky` library and @tanstack/query.", ["ky", "@tanstack/query"]],
  ["Follow @docs/plan and @src/new-file.ts; mail me@example.com; see https://zod.example/@a/b", []],
  ['It does require("fs") and import { join } from "path"', []],
  ["Rename `parse` in the zodiac module", []],
])("packages in %j", (request, packages) => {
  const project = scratchFiles({ "package.json": { devDependencies: { zod: "3" } }, "docs/plan": "" });
  expect(findPackages(request, project)).toEqual(packages);
});

test("a broken package.json stops no research", () => {
  expect(findPackages("Mend it, then npm install ky", scratchFiles({ "package.json": "{" }))).toEqual(["ky"]);
});
