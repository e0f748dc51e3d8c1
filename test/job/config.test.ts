import { expect, test } from "bun:test";
import { modelCandidates } from "../../lib/job/models.ts";
import { taskLimits } from "../../lib/job/task.ts";
import { scratchFiles } from "../support/scratch.ts";
import { pinataAgent, read, refusal, scout } from "./jobs.ts";

test("tables merge by entry, and the rest is replaced by the nearer layer", async () => {
  const files = {
    "home/.pi/agent/pinata.json": {
      models: { scout: "a/1", default: "a/2" },
      limits: { repairs: 5, maxTurns: 9 },
      passEnv: ["A"],
      setup: "make",
    },
    ".pi/pinata.json": {
      models: { scout: "b/1" },
      limits: { repairs: 4, costUsd: 3 },
      passEnv: ["B"],
      codemode: true,
      worktreeRoot: "/x",
    },
  };
  const job = await read(
    { tasks: [scout("a", { limits: { maxToolCalls: 7 } })], config: { limits: { repairs: 3 }, setup: false } },
    files,
  );
  expect(job.config).toMatchObject({
    models: { scout: { model: "b/1" }, default: { model: "a/2" } },
    passEnv: ["B"],
    setup: false,
  });
  expect(job.config.limits).toMatchObject({ concurrency: 16, costUsd: 3 });
  expect(taskLimits(job, job.tasks[0])).toEqual({ taskMs: 1_200_000, maxTurns: 9, maxToolCalls: 7, repairs: 3 });
  expect(job.warnings).toMatchObject([{ field: "config.worktreeRoot" }]);
});

test("a faulty config file is named, also under another pi folder", async () => {
  const piAgent = scratchFiles({ "pinata.json": { Limits: {} } });
  expect((await refusal({ tasks: [scout("a")] }, {}, { piAgent })).message).toContain(`${piAgent}/pinata.json`);
});

const session = { model: "session/m", thinking: "off" };
const candidates = async (task, config, definition = "") => {
  const files = {
    ".pi/pinata/agents/own.md": pinataAgent("own", `workspace: live-readonly\ntools: [read]\n${definition}`),
  };
  const job = await read({ tasks: [scout("a", { agent: "own", ...task })], config }, files);
  return modelCandidates(job, job.tasks[0], session);
};

test.each([
  ["task/m", { model: "task/m" }, { own: "agent/m", default: "default/m" }, "model: file/m"],
  ["agent/m", {}, { own: "agent/m", default: "default/m" }, "model: file/m"],
  ["file/m", {}, { default: "default/m" }, "model: file/m"],
  ["default/m", {}, { default: "default/m" }, ""],
  ["session/m", {}, {}, ""],
])("the model is %s", async (model, task, models, definition) => {
  expect(await candidates(task, { models }, definition)).toEqual([{ model, thinking: "off" }]);
});

test("thinking is resolved apart from the model, and fallbacks follow", async () => {
  const models = { own: { provider: "p", id: "m", thinking: "low" } };
  const fallbacks = { own: ["p/m", "p/spare", { provider: "q", id: "m", thinking: "max" }] };
  expect(await candidates({ thinking: "high" }, { models, fallbacks }, "fallbacks: [file/spare]")).toEqual([
    { model: "p/m", thinking: "high" },
    { model: "p/spare", thinking: "high" },
    { model: "q/m", thinking: "max" },
  ]);
  expect((await candidates({}, { fallbacks: { default: ["x/y"] } }, "fallbacks: [file/spare]"))[1].model).toBe(
    "file/spare",
  );
});

test("a model for an agent that does not exist draws a warning", async () => {
  const job = await read({ tasks: [scout("a")], config: { models: { Scout: "p/m" } } });
  expect(job.warnings).toMatchObject([{ field: "config.models.Scout" }]);
});
