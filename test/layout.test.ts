import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const LIB = join(import.meta.dir, "../lib");

/** The rows of the layout, top first, read from the page that describes it. */
const ROWS = readFileSync(join(LIB, "../references/architecture.md"), "utf8")
  .split("\n")
  .flatMap((line) => (/^\| `[\w./]+`/.test(line) ? [line.split("|")[1].match(/\w+(?:\.ts|(?=\/))/g)] : []));

const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));
const folderOf = (path) => path.split("/")[0];

const sources = [...new Bun.Glob("**/*.ts").scanSync(LIB)].map((path) => ({
  path,
  text: readFileSync(join(LIB, path), "utf8"),
}));

test("the layout names exactly the folders of lib", () => {
  expect(ROWS.flat().sort()).toEqual(readdirSync(LIB).sort());
});

test("a folder imports only from the rows below it, also types", () => {
  const upward = sources.flatMap(({ path, text }) =>
    [...text.matchAll(/(?:from |import[ (])"(\.[^"]+)"/g)]
      .map(([, target]) => relative(LIB, join(LIB, dirname(path), target)))
      .filter((target) => folderOf(target) !== folderOf(path) && rowOf(folderOf(target)) <= rowOf(folderOf(path)))
      .map((target) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});
