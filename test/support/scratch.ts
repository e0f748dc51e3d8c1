import { onTestFinished } from "bun:test";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** An empty folder at `path`, which goes on disposal. */
export function scratchFolder() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "gaffer-test-")));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }) };
}

/** A folder that holds the given files until the test ends. Values that are not text are written as JSON. */
export function scratchFiles(files = {}) {
  const { path: folder, [Symbol.dispose]: remove } = scratchFolder();
  onTestFinished(remove);
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  }
  return folder;
}
