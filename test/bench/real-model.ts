// Small tasks on a real model. Each result is judged again by assertions that the worker never sees.
// Usage: bun test/bench/real-model.ts http://127.0.0.1:8080/v1 [task...]
// With LOGS=FOLDER, each run's events are kept there. See references/small-models.md.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { table } from "../../lib/cli/output.ts";
import { createProject } from "../support/project.ts";

const LIMITS = ["--max-turns", "4", "--timeout", "20m", "--idle-timeout", "10m", "--tool-timeout", "1m"];

const LANGUAGES = {
  js: {
    run: "node",
    test: "test.js",
    program: (file, facts) =>
      [
        'const assert = require("node:assert");',
        `const m = require("./${file}");`,
        ...facts.map(([call, value]) => `assert.deepStrictEqual(m.${call}, ${value});`),
      ].join("\n"),
  },
  py: {
    run: "python3",
    test: "test.py",
    program: (file, facts) =>
      [
        `import ${file.replace(".py", "")} as m`,
        ...facts.map(([call, value]) => `assert m.${call} == ${value}, m.${call}`),
      ].join("\n"),
  },
};

// `shown` is the project's test: red on the base under --must-pass, green under --verify. A prompt that is `exact`
// holds the old and the new code.
// biome-ignore format: a table reads best in rows
const TASKS = [
  {
    name: "cart", gate: "--must-pass", exact: true, file: "cart.js",
    code: "exports.total = (prices) => prices.reduce((sum, price) => sum + price);\n",
    prompt: "Total an empty cart as 0\n\nIn cart.js:1, replace `sum + price)` with `sum + price, 0)`.",
    shown: [["total([])", "0"]], hidden: [["total([2, 3])", "5"]],
  },
  {
    name: "adult", gate: "--must-pass", exact: true, file: "age.py",
    code: "def is_adult(age):\n    return age > 18\n",
    prompt: "Count 18 as adult\n\nIn age.py:2, replace `age > 18` with `age >= 18`.",
    shown: [["is_adult(18)", "True"]], hidden: [["is_adult(17)", "False"], ["is_adult(40)", "True"]],
  },
  {
    name: "typo", gate: "--verify", exact: true, file: "greet.js",
    code: 'exports.greet = (name) => "Helo, " + name;\nexports.part = (name) => "Bye, " + name;\n',
    prompt: "In greet.js:1, change Helo to Hello.",
    shown: [['part("Al")', '"Bye, Al"']], hidden: [['greet("Al")', '"Hello, Al"']],
  },
  {
    name: "retries", gate: "--verify", exact: true, file: "config.py",
    code: 'HOST = "localhost"\nRETRIES = 3\nTIMEOUT = 30\n',
    prompt: "Retry five times\n\nIn config.py:2, replace `RETRIES = 3` with `RETRIES = 5`.",
    shown: [["HOST", '"localhost"']], hidden: [["RETRIES", "5"], ["TIMEOUT", "30"]],
  },
  {
    name: "subtract", gate: "--must-pass", file: "calc.py",
    code: "def add(a, b):\n    return a + b\n\n\ndef subtract(a, b):\n    return a + b\n",
    prompt: "In calc.py, subtract adds its arguments. Make it return a minus b.",
    shown: [["subtract(5, 3)", "2"]], hidden: [["subtract(1, 4)", "-3"], ["add(1, 4)", "5"]],
  },
  {
    name: "last", gate: "--must-pass", file: "list.js",
    code: "exports.first = (items) => items[0];\nexports.last = (items) => items[items.length];\n",
    prompt: "In list.js, last() returns undefined because its index is one too high. Fix it.",
    shown: [["last([1, 2, 3])", "3"]], hidden: [["last([7])", "7"], ["first([4, 5])", "4"]],
  },
  {
    name: "cube", gate: "--must-pass", file: "powers.py",
    code: "def square(x):\n    return x * x\n",
    prompt: "Add a function cube(x) to powers.py that returns x to the third power.",
    shown: [["cube(2)", "8"]], hidden: [["cube(-3)", "-27"], ["square(4)", "16"]],
  },
  {
    name: "mean", gate: "--must-pass", file: "stats.py",
    code: "def mean(values):\n    return sum(values) / len(values)\n",
    prompt: "In stats.py, mean([]) divides by zero. Make it return 0 for an empty list.",
    shown: [["mean([])", "0"]], hidden: [["mean([1, 2])", "1.5"]],
  },
  {
    name: "even", gate: "--verify", file: "parity.js",
    code: "exports.isEven = (n) => n % 2 === 1;\nexports.double = (n) => n * 2;\n",
    prompt: "In parity.js, isEven is true for odd numbers. Make it true for even numbers only.",
    shown: [["double(2)", "4"]], hidden: [["isEven(4)", "true"], ["isEven(3)", "false"], ["isEven(-3)", "false"]],
  },
  {
    name: "shout", gate: "--verify", file: "words.js",
    code: "exports.whisper = (text) => text.toLowerCase();\n",
    prompt: "In words.js, add and export shout(text), which returns the text in upper case.",
    shown: [['whisper("Hi")', '"hi"']], hidden: [['shout("Hi")', '"HI"']],
  },
];

const [url = "", ...names] = process.argv.slice(2);
if (!["127.0.0.1", "localhost", "[::1]"].includes(URL.parse(url)?.hostname)) {
  console.error("Give the URL of a model server on loopback, such as http://127.0.0.1:8080/v1");
  process.exit(1);
}

// Fails at once if the server is not up.
await fetch(`${url}/models`);

const results = [];
for (const task of TASKS.filter(({ name }) => names.length === 0 || names.includes(name))) {
  results.push(await attempt(task));
  console.error(rowOf(results.at(-1)).join("  "));
}
const verified = results.filter(({ outcome }) => outcome === "VERIFIED");
const turns = results.reduce((sum, { usage }) => sum + usage.turns, 0);
console.log(table([["task", "gate", "prompt", "outcome", "hidden check", "turns", "seconds"], ...results.map(rowOf)]));
console.log(
  `\nVerified: ${verified.length} of ${results.length}. Turns a task: ${(turns / results.length).toFixed(1)}.`,
);
console.log(`Wrong, yet VERIFIED: ${verified.filter(({ isRight }) => !isRight).length}.`);

async function attempt(task) {
  const { name, gate, file, code, prompt, shown, hidden } = task;
  const { run, test, program } = LANGUAGES[file.split(".").at(-1)];
  const files = { [file]: code, [test]: `${program(file, shown)}\n`, ".gitignore": "__pycache__\n" };
  await using project = await createProject({ files });
  const holds = (facts) =>
    Bun.spawnSync([run, "-"], {
      cwd: project.root,
      env: { ...project.env, PYTHONDONTWRITEBYTECODE: "1" },
      stdin: Buffer.from(program(file, facts)),
      timeout: 60_000,
    }).success;
  if (holds(shown) !== (gate === "--verify") || holds([...shown, ...hidden]))
    throw new Error(`The checks of ${name} do not start as they should. Is ${run} installed?`);

  const models = [{ id: "small", maxTokens: 256 }];
  const local = { baseUrl: url, api: "openai-completions", apiKey: "none", models };
  writeFileSync(join(project.env.PI_CODING_AGENT_DIR, "models.json"), JSON.stringify({ providers: { local } }));

  const started = performance.now();
  const flags = ["--model", "local/small", "--own", file, gate, `${run} ${test}`, ...LIMITS];
  const { all } = await project.gaffer("launch", name, "-m", prompt, ...flags);
  const seconds = (performance.now() - started) / 1000;
  if (!project.runFile(name, "result.json")) throw new Error(all);
  const { outcome, usage, commit } = project.result(name);
  if (commit) project.git("checkout", "-q", "--detach", commit);
  if (process.env.LOGS) {
    mkdirSync(process.env.LOGS, { recursive: true });
    writeFileSync(join(process.env.LOGS, `${name}.jsonl`), project.runFile(name, "events.jsonl"));
    writeFileSync(join(process.env.LOGS, `${name}.txt`), `${all}\n${project.git("diff", "main")}\n`);
  }
  return { ...task, outcome, usage, seconds, isRight: holds([...shown, ...hidden]) };
}

function rowOf({ name, gate, exact, outcome, isRight, usage, seconds }) {
  const prompt = exact ? "exact" : "described";
  return [name, gate, prompt, outcome, isRight ? "right" : "wrong", String(usage.turns), seconds.toFixed(0)];
}
