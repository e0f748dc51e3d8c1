import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { tourRepository } from "../../lib/research/tour.ts";
import { scratchFiles } from "../support/scratch.ts";

test("shows the layout, then the core files in order", () => {
  const files = {
    "src/index.ts": "start()",
    "src/util.ts": "other",
    "Readme.md": "\uFEFFHi\r\n",
    "AGENTS.md": "Rules",
  };
  expect(tourRepository(scratchFiles(files), Object.keys(files))).toBe(
    "--- 4 tracked files\nsrc/index.ts\nsrc/util.ts\nReadme.md\nAGENTS.md\n\n" +
      "--- AGENTS.md\nRules\n\n--- Readme.md\nHi\n\n--- src/index.ts\nstart()",
  );
});

test("keeps within any bound, and a long file crowds out no other", () => {
  const files = { "AGENTS.md": "é".repeat(50_000), "README.md": "r".repeat(50_000), "src/main.rs": "fn main() {}" };
  const tracked = [...Object.keys(files), ...Array.from({ length: 5000 }, (_, n) => `data/${n}/a.csv`)];
  const root = scratchFiles(files);
  for (const limit of [0, 50, 1001, 16_000]) {
    expect(Buffer.byteLength(tourRepository(root, tracked, limit))).toBeLessThanOrEqual(limit);
  }
  expect(tourRepository(root, tracked)).toMatch(/data\/ \(5000\).*é….*r….*fn main\(\) \{\}$/s);
});

test("reads no link, binary, untracked or deleted file", () => {
  const root = scratchFiles({ ".env": "secret", Makefile: "\0", "AGENTS.md": "untracked" });
  symlinkSync(".env", join(root, "README.md"));
  expect(tourRepository(root, ["README.md", "Makefile", "go.mod"])).toBe(
    "--- 3 tracked files\nREADME.md\nMakefile\ngo.mod",
  );
});
