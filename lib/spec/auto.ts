import { realpathSync } from "node:fs";
import { join } from "node:path";
import { findStartPoint } from "../driver/start-point.ts";
import { trackedFiles } from "../git/commits.ts";
import { type Conclusion, endedWell, type RunResult } from "../store/result.ts";
import type { Workspace } from "../store/workspace.ts";
import { paragraphs } from "../text.ts";
import { decisionsIn, interview } from "./asking.ts";
import { type Assignment, type TaskOptions, withAssignment } from "./assignment.ts";
import { inquire } from "./attempts.ts";
import { type AutoItem, addItems, nextItem, readItems, startItem, tickItem } from "./auto-items.ts";
import { inlineFiles } from "./inline-files.ts";
import { requireSection } from "./phases.ts";
import { runTask } from "./pipeline.ts";
import { bullets, part, SPLIT } from "./prompts.ts";
import { readGates, recordGate } from "./records.ts";
import { parseTitles } from "./replies.ts";
import { createTask, updateTask } from "./task-folder.ts";

/** Clarifies a feature, splits it into titles, and lands each as a task of its own. The first failure stops it. */
export function runAuto(workspace: Workspace, id: string, options: TaskOptions): Promise<RunResult> {
  return withAssignment(workspace, id, options, async (assignment) => {
    if (readItems(assignment.read()).length === 0) await plan(assignment);
    if (assignment.orders.specOnly) {
      const { source } = assignment.update((file) => file.set({ state: "pending" }));
      const summary = `The list of tasks is ready in ${source}.`;
      return { outcome: "SETTLED-UNVERIFIED", summary, hint: `gaffer task --resume ${id}` };
    }

    let landing: Conclusion["landing"];
    for (let item = nextItem(assignment.read()); item; item = nextItem(assignment.read())) {
      const result = await runItem(assignment, item);
      const { unit: taskId, outcome } = result;
      if (!endedWell(result)) return stoppedBy(result, id);
      landing = result.landing;
      assignment.update((file) => {
        tickItem(file, taskId);
        recordGate(file, taskId, outcome);
      });
    }
    return { ...conclude(assignment), landing };
  });
}

async function plan(assignment: Assignment): Promise<void> {
  const feature = requireSection(assignment.read(), "feature prompt");
  await using desk = await assignment.openDesk();
  const material = paragraphs(await desk.tour(), await desk.filesNamedIn(feature), part("feature", feature));
  assignment.run.setState("CLARIFY");
  await interview(assignment, desk, "clarifications", material);

  assignment.run.setState("SPLIT");
  const prompt = paragraphs(material, part("decisions", decisionsIn(assignment.read(), "clarifications")), SPLIT);
  const titles = await inquire(assignment, desk, { label: "split", role: "thinker", prompt, parse: parseTitles });
  assignment.update((file) => addItems(file, titles));
}

async function runItem(assignment: Assignment, item: AutoItem): Promise<RunResult> {
  const { workspace, run, orders, options, settings, cache } = assignment;
  run.signal.throwIfAborted();
  const taskId = item.taskId ?? (await createItemTask(assignment, item));
  const items = readItems(assignment.read());
  const finished = items.filter(({ done }) => done).length;
  // Whatever --base named, each later task starts from the branch that the one before landed on.
  const base = finished > 0 ? (await findStartPoint(workspace, settings.base)).base : settings.base;
  options.onStart?.();

  const result = await runTask(workspace, taskId, {
    signal: run.signal,
    cache,
    orders: { ...orders, land: true, overrides: { ...orders.overrides, base, maxCost: assignment.costLeft } },
    onQuestion: options.onQuestion,
    listener: assignment.relay(`${finished + 1} of ${items.length}: ${taskId}`),
  });
  assignment.addUsage(result);
  return result;
}

async function createItemTask(assignment: Assignment, item: AutoItem): Promise<string> {
  const root = realpathSync(assignment.workspace.root);
  const auto = assignment.read();
  // A model wrote the title, so an @ in it may name only what any worker could read.
  const tracked = (await trackedFiles(root)).map((path) => join(root, path));
  const others = readItems(auto).filter(({ request }) => request !== item.request);
  const context = paragraphs(
    `This task is one part of a larger feature:\n\n${auto.section("feature prompt")}`,
    decisionsIn(auto, "clarifications"),
    others.length > 0 &&
      `The other parts, which are not this task's to do:\n${bullets(others.map(({ title, done }) => `${title} (${done ? "done" : "later"})`))}`,
  );
  const { text, skipped } = inlineFiles(item.request, root, tracked);
  for (const name of skipped) assignment.run.warn(`@${name} is not a tracked file, so it stays as text.`);
  const { id } = createTask(root, text, { title: item.title, auto: auto.id });
  updateTask(root, id, (task) => task.setSection("context", context));
  assignment.update((file) => startItem(file, item, id));
  return id;
}

function stoppedBy({ unit: taskId, outcome, summary, hint, gate, landing }: RunResult, id: string): Conclusion {
  return {
    // Work that passed but did not land must not make an unfinished run look VERIFIED.
    outcome: landing ? "ERROR" : outcome,
    summary: `${taskId} stopped the run. ${summary}`,
    hint: hint?.replace(`--resume ${taskId}`, `--resume ${id}`),
    gate,
    landing,
  };
}

/** VERIFIED only if every item was; one that was accepted, or ticked by hand, was not. */
function conclude(assignment: Assignment): Conclusion {
  const file = assignment.update((auto) => auto.set({ state: "completed" }));
  const verified = readGates(file).flatMap(({ name, result }) => (result === "VERIFIED" ? [name.toUpperCase()] : []));
  const items = readItems(file);
  const others = items
    .filter(({ taskId = "" }) => !verified.includes(taskId))
    .map(({ taskId, title }) => taskId ?? title);
  const summary = `All ${items.length} tasks are done.`;
  if (others.length === 0) return { outcome: "VERIFIED", summary };
  return { outcome: "SETTLED-UNVERIFIED", summary: `${summary} Not verified: ${others.join(", ")}.` };
}
