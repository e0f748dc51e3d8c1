// Launch to landed, with real pi and a scripted model, against the floor measured in the same run.
// Usage: bun run bench [repeats]
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { table } from "../../lib/cli/output.ts";
import { compiledPi } from "../../lib/pi/compiled.ts";
import { bash, createProject, edit, finish, read } from "../support/project.ts";

const TURN_MS = 1000;
const CHECK_SECONDS = 2;
const REPEATS = Number(process.argv[2] ?? 5);
const FILES = Object.fromEntries(
  Array.from({ length: 200 }, (_, index) => [
    `src/m${index}.js`,
    `export const value = "old";\n${"// filler\n".repeat(30)}`,
  ]),
);

const fileOf = (task) => task.match(/Change (\S+)/)[1];
const change = (task) => edit(fileOf(task), '"old"', '"new"');
const MODELS = {
  "1 turn": ({ task }) => ({ calls: [change(task), finish("Changed it.")] }),
  "4 turns": ({ task, turn }) =>
    [
      { calls: [read(fileOf(task))] },
      { calls: [change(task)] },
      { calls: [bash(`git add ${fileOf(task)} && git commit -qm "Change it"`)] },
      { text: "Changed it." },
    ][turn],
};

const launch = (project, index, ...flags) =>
  succeed(project.gaffer("launch", `u${index}`, "-m", `Change src/m${index}.js to say new.`, ...flags));
const eight = (start) => Promise.all(Array.from({ length: 8 }, (_, index) => start(index)));

const CASES = [
  { name: "one task", model: "1 turn", turns: 1, checks: 1, run: (project) => launch(project, 0, "--land") },
  { name: "one task", model: "4 turns", turns: 4, checks: 1, run: (project) => launch(project, 0, "--land") },
  {
    name: "one task, after another",
    model: "1 turn",
    turns: 1,
    checks: 1,
    before: (project) => launch(project, 1, "--land"),
    run: (project) => launch(project, 0, "--land"),
  },
  {
    name: "one task, then land",
    model: "1 turn",
    turns: 1,
    checks: 1,
    run: (project) => launch(project, 0).then(() => succeed(project.gaffer("land", "u0"))),
  },
  {
    name: "eight, then land --all",
    model: "1 turn",
    turns: 1,
    checks: 2,
    run: (project) => eight((index) => launch(project, index)).then(() => succeed(project.gaffer("land", "--all"))),
  },
  {
    name: "exact edits",
    model: "1 turn",
    turns: 0,
    checks: 1,
    run(project) {
      const path = join(project.folder, "edits.json");
      writeFileSync(path, JSON.stringify([{ path: "src/m0.js", oldText: '"old"', newText: '"new"' }]));
      return launch(project, 0, "--edits", path, "--land");
    },
  },
];

// Once for a machine, so it is no part of a launch.
await compiledPi(new AbortController().signal);

const rows = [
  ["case", "model", "floor", "median", "x floor", "requests", "bytes", "checks", "where the first unit's time went"],
];
for (const benchCase of CASES.filter(({ name }) => name.includes(process.argv[3] ?? ""))) {
  const samples = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) samples.push(await measure(benchCase));
  const { floor, ms, requests, bytes, checks, time } = samples.sort((a, b) => a.ms - b.ms)[Math.floor(REPEATS / 2)];
  const split = Object.entries(time).map(([activity, spent]) => `${activity} ${spent}`);
  const figures = [Math.round(floor), Math.round(ms), (ms / floor).toFixed(2), requests, bytes, checks].map(String);
  rows.push([benchCase.name, benchCase.model, ...figures, split.join(", ")]);
}
console.log(table(rows));
console.log(
  `\nTimes in ms; median of ${REPEATS}, each on a new repository. Bytes: the first request, less the task and its files.`,
);

async function measure({ model, turns, checks, before, run }) {
  const script = async (request) => Bun.sleep(TURN_MS).then(() => MODELS[model](request));
  await using project = await createProject({ files: FILES, script });
  const counter = join(project.folder, "check-runs");

  project.commit({
    "check.sh": `#!/bin/sh\nprintf . >>${counter}\nsleep ${CHECK_SECONDS}\n`,
    "gaffer.toml": 'verify = "./check.sh"',
  });

  const body = JSON.stringify({ messages: [{ role: "user", content: "Change nothing" }] });
  const [turnMs, checkMs] = await Promise.all([
    timed(() => fetch(`${project.modelUrl}/chat/completions`, { method: "POST", body }).then((reply) => reply.text())),
    timed(() => Bun.spawn(["./check.sh"], { cwd: project.root }).exited),
  ]);
  await before?.(project);
  project.requests.length = 0;
  writeFileSync(counter, "");

  const ms = await timed(() => run(project));
  const [first] = project.requests;
  return {
    floor: turns * turnMs + checks * checkMs,
    ms,
    requests: project.requests.length,
    bytes: first ? first.body.length - JSON.stringify(first.task).length : 0,
    checks: readFileSync(counter, "utf8").length,
    time: project.result("u0").time,
  };
}

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

async function succeed(command) {
  const { exit, all } = await command;
  if (exit !== 0) throw new Error(all);
}
