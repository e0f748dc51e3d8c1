import { expect, test } from "bun:test";
import { join } from "node:path";
import { inlineFiles } from "../../lib/spec/inline-files.ts";
import { scratchFiles } from "../support/scratch.ts";

test("each file is appended once, and its own mentions stay text", () => {
  const folder = scratchFiles({ "a.md": "\uFEFF```\r\n@c.md\r\n", "my notes.txt": "b", "c.md": "c" });
  const request = 'Follow @a.md, (@./a.md) and @"my notes.txt".';
  expect(inlineFiles(request, folder)).toEqual({
    text: `${request}\n\nContents of a.md:\n\`\`\`\`\n\`\`\`\n@c.md\n\`\`\`\`\n\nContents of my notes.txt:\n\`\`\`\nb\n\`\`\``,
    files: [join(folder, "a.md"), join(folder, "my notes.txt")],
    skipped: [],
  });
});

test("other uses of @ are left alone, and a likely typo is reported", () => {
  const request = "Ask me@a.md about @types/node, @src, @a.md/x and @plna.md.\n```\n@a.md\n```";
  const folder = scratchFiles({ "a.md": "a", "src/b": "b" });
  expect(inlineFiles(request, folder)).toEqual({ text: request, files: [], skipped: ["plna.md"] });
});

test("a model's request inlines only what the user's did", () => {
  const folder = scratchFiles({ "plan.md": "plan", ".env": "secret" });
  const { files } = inlineFiles("Build @plan.md", folder);
  expect(inlineFiles("Step | spec: @plan.md @.env", folder, files)).toMatchObject({ files, skipped: [".env"] });
});

test("binaries, too many bytes and too many files are refused", () => {
  const many = Object.fromEntries(Array.from({ length: 21 }, (_, n) => [`f${n}`, ""]));
  const folder = scratchFiles({ "a.png": "\0", a: "a".repeat(200_000), b: "b".repeat(200_000), ...many });
  expect(() => inlineFiles("@a.png", folder)).toThrow("not UTF-8 text");
  expect(() => inlineFiles("@a @b", folder)).toThrow("256 KB");
  expect(() => inlineFiles(`@${Object.keys(many).join(" @")}`, folder)).toThrow("20 files");
});
