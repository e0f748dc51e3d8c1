import { expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { unownedPaths } from "../../lib/config/ownership.ts";
import { duration } from "../../lib/config/setting-kinds.ts";
import { scratchFiles } from "../support/scratch.ts";

const SETTINGS_MODULE = JSON.stringify(join(import.meta.dir, "../../lib/config/settings.ts"));

/** Loads settings in a process of its own, since they depend on the environment. */
function load(files, env = {}, flags = {}) {
  const folder = scratchFiles(files);
  const code = `import { loadSettings, settingsFromFlags } from ${SETTINGS_MODULE};
    try { console.log(JSON.stringify(loadSettings(".", settingsFromFlags(${JSON.stringify(flags)})))); }
    catch (error) { console.log(JSON.stringify({ error: error.message + " " + error.hint })); }`;
  return JSON.parse(
    Bun.spawnSync([process.execPath, "-e", code], { cwd: folder, env: { HOME: folder, ...env } }).stdout,
  );
}

test("a flag beats a variable, which beats the repository's file, which beats the user's", () => {
  const files = {
    ".config/gaffer/config.toml": 'model = "user"\nrounds = 1\nmax-tools = 1\nthinking = "low"',
    "gaffer.toml": 'model = "repo"\nrounds = 3\nmax-tools = 3',
  };
  const settings = load(
    files,
    { PI_MODEL: "variable", MAXTOOLS: "4", PI_TIMEOUT_MIN: "1.5", PI_VERIFY_CMD: "" },
    { model: "flag" },
  );
  expect(settings).toMatchObject({
    model: "flag",
    maxTools: 4,
    rounds: 3,
    thinking: "low",
    timeout: 90_000,
    verify: [],
    idleTimeout: 360_000,
  });
});

test("a file is read as people save it", () => {
  const settings = load({
    "gaffer.toml": '\uFEFF\r\nVerify = "npm test"\r\n\r\nMAX_TOOLS = 5\r\nidleTimeout = "90S"\r\n',
  });
  expect(settings).toMatchObject({ verify: ["npm test"], maxTools: 5, idleTimeout: 90_000 });
});

test.each([
  ['verfy = "x"', 'unknown key "verfy"'],
  ["verify = npm test", "not valid TOML"],
  ["timeout = 40", "with its unit"],
  ["rounds = -1", "whole number"],
  ["max-tools = 1\nmax_tools = 2", "twice"],
  ["verify = [1]", "list of strings"],
])("%j is refused with its cause", (toml, cause) => {
  expect(load({ "gaffer.toml": toml }).error).toContain(cause);
});

test("a duration is either refused or fit for a timer", () => {
  const text = fc.oneof(
    fc.string(),
    fc.tuple(fc.double(), fc.constantFrom("ms", "s", "m", "h", "")).map((parts) => parts.join("")),
  );
  const isSafe = (ms) => ms === undefined || (Number.isInteger(ms) && ms > 0 && ms < 2 ** 31);
  fc.assert(
    fc.property(text, (raw) => isSafe(duration.parse(raw))),
    { seed: 1 },
  );
  expect(["90s", "6m", "1.5h", "0s", "999h"].map(duration.parse)).toEqual([
    90_000,
    360_000,
    5_400_000,
    undefined,
    undefined,
  ]);
});

test("an --own entry covers a file, a folder or a glob, and no neighbour with a longer name", () => {
  const paths = ["src/a.ts", "src/.env", "src2/a.ts", "docs/a.md", "docs/deep/a.md", "app/[id].tsx"];
  expect(unownedPaths(["./src/", "docs/*.md", "app/[id].tsx"], paths)).toEqual(["src2/a.ts", "docs/deep/a.md"]);
  expect(unownedPaths([], paths)).toEqual([]);
});

test("inside pi, the model that its shell exports is not taken for a wish, but another is", () => {
  const files = { "gaffer.toml": 'model = "cheap"', session: '{"role":"assistant","model":"dear"}' };
  const inPi = { PI_SESSION_ID: "1", PI_SESSION_FILE: "session" };
  expect(["dear", "other"].map((PI_MODEL) => load(files, { ...inPi, PI_MODEL }).model)).toEqual(["cheap", "other"]);
});
