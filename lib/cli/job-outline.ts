import { TaskGraph } from "../job/graph.ts";
import type { Job, ReviewTarget, Task } from "../job/types.ts";
import { counted, listOf, oneLine } from "../text.ts";
import { table } from "./output.ts";

const MOST_LISTED = 6;
const SHAPES = { reader: ["(", ")"], writer: ["[", "]"], reviewer: ["{{", "}}"] };

/** The job for a terminal: a line for each task, led by its stage. Tasks of one stage can run side by side. */
export function renderOutline(job: Job): string {
  if (job.needsPlanner) return `${job.name}: the planner will write the tasks`;
  const graph = new TaskGraph(job.tasks);
  const rows = graph.order.map((task) => [String(graph.stage(task.id)), task.id, oneLine(task.agent), details(task)]);
  const heading = `${job.name}: ${counted(job.tasks.length, "task")}, at most ${job.config.limits.concurrency} at a time`;
  return `${heading}\n${table(rows)}`;
}

/** The job as a Mermaid flowchart. Readers are round, writers square and reviewers six-sided; a review's arrow is dotted. */
export function renderMermaid({ tasks }: Job): string {
  // Numbered nodes, because an id such as `end` is a keyword there.
  const nodes = new Map(tasks.map((task, index) => [task.id, `t${index}`]));
  const boxes = tasks.map(({ id, kind, agent, title }) => {
    const [open, close] = SHAPES[kind];
    const label = [id, agent, ...(title ? [title] : [])].map(mermaidText).join("<br>");
    return `  ${nodes.get(id)}${open}"${label}"${close}`;
  });
  const arrows = tasks.flatMap(({ id, after, review }) => {
    const reviewed = review?.type === "task" ? review.id : undefined;
    return after.map((parent) => `  ${nodes.get(parent)} ${parent === reviewed ? "-.->" : "-->"} ${nodes.get(id)}`);
  });
  return ["flowchart TD", ...boxes, ...arrows].join("\n");
}

function details({ title, after, ownership, review }: Task): string {
  const parts = [
    title,
    review && `reviews ${describeTarget(review)}`,
    after.length > 0 && `after ${listOf(after, MOST_LISTED)}`,
    ownership && `owns ${listOf(ownership, MOST_LISTED)}`,
  ];
  return oneLine(parts.filter(Boolean).join("; "));
}

function describeTarget(target: ReviewTarget): string {
  if (target.type === "task") return target.id;
  if (target.type === "pr") return `pull request ${target.number}`;
  return target.revision === "HEAD" ? "the uncommitted work" : `the changes since ${target.revision}`;
}

function mermaidText(text: string): string {
  return oneLine(text).replace(/[^\p{L}\p{N} ./_-]/gu, (character) => `#${character.codePointAt(0)};`);
}
