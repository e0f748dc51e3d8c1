// Start-up, memory and size limits of the core. Usage: bun test/bench/scale.ts [startup|logs|memory|stream|worktree]
// Memory and CPU are read from /proc, so those parts need Linux.
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash, createProject, edit, finish, inOrder, silence, until } from "../support/project.ts";

const CHANGE = [edit("a.txt", "one", "two"), finish("Changed it.")];
const report = (name, value) => console.log(`${name}: ${value}`);

const PARTS = {
  async startup() {
    await using project = await createProject({ script: inOrder(CHANGE) });
    await project.gaffer("launch", "u", "-m", "Change it.", "--verify", "true");
    for (const args of [["--help"], ["launch", "--help"], ["status"], ["status", "u"], ["monitor", "u"]]) {
      report(args.join(" "), await medianMs(() => project.gaffer(...args)));
    }
    for (let copy = 1; copy < 1000; copy++) {
      cpSync(join(project.work, "out-u"), join(project.work, `out-u${copy}`), { recursive: true });
      cpSync(join(project.work, "units/u/unit.json"), join(project.work, `units/u${copy}/unit.json`));
    }
    report("status, 1,000 units", await medianMs(() => project.gaffer("status")));
  },

  async logs() {
    await using project = await createProject({ script: silence });
    await project.gaffer("launch", "u", "-m", "Wait.", "--detach");
    const line = `${JSON.stringify({ t: Date.now(), type: "gaffer_note", text: "x".repeat(980) })}\n`;
    for (let megabyte = 0; megabyte < 1024; megabyte++)
      appendFileSync(join(project.work, "out-u/events.jsonl"), line.repeat(1024));
    for (const [verb, firstWords] of [
      ["tail", "xxx"],
      ["monitor", "WORKING"],
    ]) {
      const start = performance.now();
      const watcher = project.start(verb, "u");
      while (!watcher.output().includes(firstWords)) await Bun.sleep(2);
      const startMs = performance.now() - start;
      await Bun.sleep(4000);
      const before = cpuMs(watcher.pid);
      await Bun.sleep(10_000);
      report(
        `${verb} on a 1 GB log`,
        `${startMs.toFixed(0)} ms to the first line, then ${((cpuMs(watcher.pid) - before) / 100).toFixed(2)}% of a core`,
      );
      watcher.kill();
    }
  },

  async memory() {
    await using project = await createProject({
      script: ({ turn }) => (turn === 0 ? { calls: [edit("a.txt", "one", "two"), bash("ls")] } : silence()),
    });
    for (let index = 0; index < 16; index++)
      project.start("launch", `u${index}`, "-m", "Change it.", "--verify", "true");
    await until(() => project.requests.length === 32);
    const perUnit = () => (project.processes().reduce((sum, pid) => sum + pssMb(pid), 0) / 16).toFixed(0);
    const atOnce = perUnit();
    await Bun.sleep(10_000);
    report("16 units, driver and pi, PSS each", `${atOnce} MB after a turn, ${perUnit()} MB ten seconds into the next`);
  },

  async stream() {
    await using project = await createProject({ script: inOrder([{ tool: "flood", input: {} }], CHANGE) });
    const extension = join(project.folder, "flood.ts");
    writeFileSync(
      extension,
      `export default (pi) => pi.registerTool({ name: "flood", label: "flood", description: "Floods", parameters: { type: "object", properties: {} },
        async execute(_id, _input, _signal, _update, context) {
          for (let count = 0; count < 2 ** 17; count++) {
            context.ui.notify("x".repeat(8192));
            if (count % 16 === 0) await new Promise((resolve) => setTimeout(resolve, 1));
          }
          return { content: [] };
        } });`,
    );
    const launch = project.start("launch", "u", "-m", "Flood.", "--extension", extension);
    await until(() => project.requests.length > 0);
    const samples = [];
    const sampler = setInterval(() => samples.push(pssMb(launch.pid)), 200);
    await launch.done;
    clearInterval(sampler);
    const peaks = [0, 1, 2, 3].map((part) =>
      Math.max(...samples.slice((part * samples.length) / 4, ((part + 1) * samples.length) / 4)).toFixed(0),
    );
    report(
      "driver's peak PSS in each quarter of a 1 GB stream",
      `${peaks.join(", ")} MB; ${project.result("u").outcome}`,
    );
  },

  async worktree() {
    await using project = await createProject({ files: { "a.txt": "one\n", ".gitignore": "deps/\n", lock: "1" } });
    const fill = (folder, count, content) => {
      for (let index = 0; index < count; index++) {
        mkdirSync(join(folder, `d${index % 500}`), { recursive: true });
        writeFileSync(join(folder, `d${index % 500}/f${index}`), content(index));
      }
    };
    fill(join(project.root, "src"), 50_000, (index) => `export const n = ${index};\n`.repeat(40));
    fill(join(project.folder, "deps"), 20_000, () => Buffer.alloc(25_000, "x"));
    project.git("add", "src");
    project.git("-c", "gc.auto=0", "commit", "-qm", "Grow");
    project.git("gc", "-q");
    const setup = `cp -R ${project.folder}/deps deps`;
    const flags = ["--edits", "../edits.json", "--setup", setup, "--setup-input", "lock", "--verify", "test -d deps"];
    const launch = async (name) => {
      writeFileSync(join(project.folder, "edits.json"), JSON.stringify([{ path: name, content: "" }]));
      const start = performance.now();
      await project.gaffer("launch", name, ...flags);
      const { outcome, time } = project.result(name);
      report(
        `${name} unit, 50,000 files and 500 MB`,
        `worktree ready in ${time.setup} ms, ${outcome} in ${(performance.now() - start).toFixed(0)} ms`,
      );
    };
    // A unit keeps its worktree until it lands, so the third has one spare and needs a new tree for its check.
    for (const name of ["first", "second", "third"]) await launch(name);
    await project.gaffer("land", "first", "second", "third");
    await launch("fourth");

    const start = performance.now();
    project.git("worktree", "add", "-q", "--detach", "../plain");
    Bun.spawnSync(["sh", "-c", setup], { cwd: join(project.folder, "plain") });
    report("plain `git worktree add` and set-up", `${(performance.now() - start).toFixed(0)} ms`);
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();

async function medianMs(action) {
  const times = [];
  for (let run = 0; run < 15; run++) {
    const start = performance.now();
    await action();
    times.push(performance.now() - start);
  }
  return `${times.sort((a, b) => a - b)[7].toFixed(0)} ms`;
}

function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

function pssMb(pid) {
  try {
    return Number(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").match(/^Pss: +(\d+)/m)[1]) / 1024;
  } catch {
    return 0; // It has exited.
  }
}
