import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { UserError } from "../../lib/errors.ts";
import { readGafferJob } from "../../lib/job/formats/gaffer.ts";
import { readSquadPlan } from "../../lib/job/formats/squad-plan.ts";
import { TaskGraph } from "../../lib/job/graph.ts";
import { readJob } from "../../lib/job/read.ts";
import { scratchFiles } from "../support/scratch.ts";
import { builder, jobOf, read, refusal, reviewer, SEED, scout } from "./jobs.ts";

test("a BOM and CRLF change nothing", async () => {
  const job = jobOf([builder("a"), reviewer("r", "a")]);
  expect((await read(`\uFEFF${JSON.stringify(job, null, 2).replaceAll("\n", "\r\n")}`)).tasks).toEqual(
    (await read(job)).tasks,
  );
});

test.each([
  ["[]", "not a JSON object"],
  ["", "invalid JSON"],
  ['{"schema_version": 3}', "handoff queue"],
])("explains why %j is no job", async (text, message) => {
  expect((await refusal(text)).message).toContain(message);
});

test("the repository comes from the flag, then from the file's own place, then from the current folder", async () => {
  const tasks = [scout("a")];
  const folder = scratchFiles({
    "one/.git": "",
    "one/src/x": "",
    "two/.git": "",
    "jobs/My Job.v2.json": { cwd: "../two", tasks },
    "bare.json": { tasks },
  });
  const from = (file, options) =>
    readJob(`${folder}/${file}`, { home: folder, piAgent: folder, currentDir: `${folder}/one/src`, ...options });
  expect(await from("jobs/My Job.v2.json")).toMatchObject({ name: "my-job-v2", repository: `${folder}/two` });
  expect((await from("jobs/My Job.v2.json", { cwd: ".." })).repository).toBe(`${folder}/one`);
  expect((await from("bare.json")).repository).toBe(`${folder}/one`);
  expect((await from("bare.json", { cwd: "gone" })).warnings).toMatchObject([{ field: "cwd" }]);
});

const placesIn = (value) =>
  value && typeof value === "object"
    ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
    : [];

test.each([
  [
    readGafferJob,
    jobOf(
      [scout("s"), builder("a", { foreach: ["x", "y"], ownership: ["{item}"], after: ["s"] }), reviewer("r", "a")],
      { config: { models: { default: "p/m" } } },
    ),
  ],
  [
    readSquadPlan,
    {
      goal: "g",
      tasks: [
        { id: "a", title: "A", agent: "qa" },
        { id: "b", title: "B", agent: "docs", depends: ["a"] },
      ],
      agents: { qa: {} },
    },
  ],
])(
  "a job with any one value replaced is either sound or refused with a UserError (%#)",
  async (reader, sound) => {
    const folder = scratchFiles();
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom("a", "s", "builder", "reviewer", "__proto__", "\0", ["a"], ["r"], undefined),
    );
    const property = fc.asyncProperty(fc.nat(), junk, async (choice, value) => {
      const written = structuredClone(sound);
      const places = placesIn(written);
      const [parent, key] = places[choice % places.length];
      parent[key] = value;
      const options = { home: folder, piAgent: folder, currentDir: folder };
      const job = await Promise.try(reader, JSON.parse(JSON.stringify(written)), `${folder}/job.json`, options).catch(
        (error) => error,
      );
      if (job instanceof Error) return void expect(job).toBeInstanceOf(UserError);
      const graph = new TaskGraph(job.tasks);
      expect(graph.order).toHaveLength(job.tasks.length);
      for (const task of job.tasks) {
        expect(Object.keys(job.agents)).toContain(task.agent);
        expect(task.review !== undefined).toBe(task.kind === "reviewer");
        for (const id of task.after) expect(graph.task(id).id).toBe(id);
      }
    });
    await fc.assert(property, { ...SEED, numRuns: 200 });
  },
  60_000,
);
