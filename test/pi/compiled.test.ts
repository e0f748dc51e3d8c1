import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { compiledPi } from "../../lib/pi/compiled.ts";
import { createProject, edit, finish, inOrder, read } from "../support/project.ts";

const CHANGE = [edit("a.txt", "one", "two"), finish("Changed it.")];
const launch = (project, name, ...flags) =>
  project.gaffer("launch", name, "-m", "Change a.txt.", "--verify", "true", ...flags);

/** Gives the project a temp folder in which nothing has been compiled. Returns where the programs will be. */
function useNewMachine(project) {
  project.env.TMPDIR = join(project.folder, "temp");
  const programs = join(project.env.TMPDIR, `gaffer-${process.getuid()}`, "programs");
  mkdirSync(programs, { recursive: true });
  return programs;
}

test("of two first launches one compiles pi, and it asks the model exactly what the plain pi asks", async () => {
  await using project = await createProject({ script: () => ({ calls: CHANGE }) });
  const programs = useNewMachine(project);
  for (const old of ["pi-older", "pi-old"]) writeFileSync(join(programs, old), "");
  const firsts = await Promise.all(["a", "b"].map((name) => launch(project, name)));
  expect(firsts.map(({ exit }) => exit)).toEqual([0, 0]);
  expect(firsts.filter(({ stderr }) => stderr.includes("Compiling pi"))).toHaveLength(1);
  expect(readdirSync(programs).filter((name) => name.startsWith("pi-"))).toHaveLength(2);

  expect((await launch(project, "plain", "--pi-args=--offline")).exit).toBe(0);
  expect(new Set(project.requests.map(({ body }) => body)).size).toBe(1);
});

test("where the compiled pi cannot be run, the plain one works", async () => {
  await using project = await createProject({ script: inOrder(CHANGE) });
  const name = basename(await compiledPi(new AbortController().signal));
  writeFileSync(join(useNewMachine(project), name), "As on a disk that is mounted noexec.");
  const { exit, stderr } = await launch(project, "u");
  expect([exit, stderr.includes("Compiling pi")]).toEqual([0, false]);
});

test.each([0, 2 ** 16])("a program cut to %d bytes is compiled again for the next launch", async (size) => {
  await using project = await createProject({ script: inOrder(CHANGE) });
  const whole = await compiledPi(new AbortController().signal);
  const start = await Bun.file(whole).slice(0, size).bytes();
  writeFileSync(join(useNewMachine(project), basename(whole)), start, { mode: 0o755 });
  expect((await launch(project, "u")).exit).toBe(1);
  const { exit, stderr } = await launch(project, "u", { env: { BUN_BE_BUN: "1" } });
  expect([exit, stderr.includes("Compiling pi")]).toEqual([0, true]);
});

test("the compiled pi shows the model an image, whatever the user's theme", async () => {
  const image = readFileSync(join(import.meta.dir, "../../lib/board/page/icon.png"));
  const files = { "a.txt": "one\n", "icon.png": image };
  await using project = await createProject({ files, script: inOrder([read("icon.png")], CHANGE) });
  project.configurePi({ theme: "dark" });
  configureModels(project, (provider) => ({ ...provider, models: [{ id: "cheap", input: ["text", "image"] }] }));
  expect((await launch(project, "u")).exit).toBe(0);
  expect(project.requests[1].body).toContain("data:image/png;base64,");
});

test("the compiled pi keeps to the user's limit on a stream that falls silent", async () => {
  await using project = await createProject({ script: inOrder(CHANGE) });
  let hasHung = false;
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const body = await request.text();
      if (hasHung) return fetch(`${project.modelUrl}/chat/completions`, { method: "POST", body });
      hasHung = true;
      const start = (stream) => stream.enqueue('data: {"choices":[{"index":0,"delta":{"content":"I"}}]}\n\n');
      return new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
    },
  });
  configureModels(project, (provider) => ({ ...provider, baseUrl: server.url.href }));
  project.configurePi({ httpIdleTimeoutMs: 2000, retry: { baseDelayMs: 10 } });
  expect((await launch(project, "u")).exit).toBe(0);
  expect(project.events("u").map(({ type }) => type)).toContain("auto_retry_start");
});

function configureModels(project, change) {
  const path = join(project.env.PI_CODING_AGENT_DIR, "models.json");
  const { scripted } = JSON.parse(readFileSync(path, "utf8")).providers;
  writeFileSync(path, JSON.stringify({ providers: { scripted: change(scripted) } }));
}
