import { expect, test } from "bun:test";
import { changedFiles, diffBetween, patchBetween } from "../../lib/git/commits.ts";
import { createProject } from "../support/project.ts";

test("one comparison gives the same files and patch as two", async () => {
  const files = { "old name": "same\n".repeat(20), "gone\t.txt": "gone\n", "100644 M": "one\n", binary: "\0\0" };
  await using project = await createProject({ files });
  const base = project.git("rev-parse", "HEAD");
  project.git("mv", "old name", "new\nnäme");
  project.git("rm", "-q", "gone\t.txt");
  project.write({ "100644 M": "two", binary: "\0\0\0" });
  project.git("add", "-u");
  // git takes a file for text if its start has no NUL.
  const head = project.commit({ late: `${"text\n".repeat(4000)}\0\0\n` });

  const diff = await diffBetween(project.root, base, head);
  expect(diff.files.map(({ status, oldPath, path }) => [status, oldPath, path])).toEqual([
    ["M", "100644 M", "100644 M"],
    ["M", "binary", "binary"],
    ["D", "gone\t.txt", "gone\t.txt"],
    ["A", "late", "late"],
    ["R", "old name", "new\nnäme"],
  ]);
  expect(diff.files).toEqual(await changedFiles(project.root, base, head));
  expect(diff.patch).toBe(`${await patchBetween(project.root, base, head)}\n`);
  expect(await diffBetween(project.root, head, head)).toEqual({ files: [], patch: "" });
});
