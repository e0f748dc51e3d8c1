import { UserError } from "../errors.ts";
import type { Desk } from "../research/desk.ts";
import { paragraphs } from "../text.ts";
import { decisionsIn, interview } from "./asking.ts";
import type { Assignment } from "./assignment.ts";
import { inquire } from "./attempts.ts";
import { bullets, COMPOSE, ownWords, part, REFINE, TRIAGE } from "./prompts.ts";
import { recordGate, recordTiming } from "./records.ts";
import { parseProblems, parseRefinement } from "./replies.ts";
import { research } from "./research.ts";
import { readRunnableSpec } from "./runnable.ts";
import { formatSpec, TaskSpecError } from "./spec.ts";
import { PHASES, type Phase, type SectionName, type TaskFile } from "./task-file.ts";
import { tryCommands } from "./trial.ts";
import { verifyCommand } from "./verify-script.ts";

/** Does one job, from the file as it stood at the start. What it returns writes the result at the boundary. */
type PhaseJob = (assignment: Assignment, desk: Desk, task: TaskFile) => Promise<(task: TaskFile) => void>;

const JOBS: Record<Exclude<Phase, "done">, PhaseJob> = { refine, research: study, grill, compose, critique };

/** Runs the phases that are left. Each one's section and the next one's name are written together. */
export async function writeSpec(assignment: Assignment): Promise<void> {
  let task = assignment.read();
  if (task.phase === "done") return;
  await using desk = await assignment.openDesk();
  for (; task.phase !== "done"; task = assignment.read()) {
    const { phase } = task;
    const startedAt = Date.now();
    assignment.run.setState(phase.toUpperCase());
    // A new task has started only when its first worker has, so that `--detach` reports a wrong model.
    if (phase !== "refine") assignment.options.onStart?.();
    const write = await JOBS[phase](assignment, desk, task);
    assignment.update((file) => {
      write(file);
      recordTiming(file, phase, Date.now() - startedAt);
      file.set({ phase: PHASES[PHASES.indexOf(phase) + 1] });
      if (file.phase !== "done") return;
      file.set({ state: "completed" });
      if (!assignment.orders.specOnly) file.set({ step: "implement", step_state: "in_progress" });
    });
  }
}

export function requireSection(task: TaskFile, name: SectionName): string {
  const text = task.section(name);
  if (text) return text;
  throw new UserError(`${task.source} has no "${name}".`, "Write that section, or set an earlier phase in the file.");
}

async function refine(assignment: Assignment, desk: Desk, task: TaskFile): ReturnType<PhaseJob> {
  const request = requireSection(task, "raw prompt");
  const shown = [await desk.tour(), await desk.filesNamedIn(request), part("context", task.section("context"))];
  const prompt = paragraphs(...shown, part("request", request), REFINE);
  const inquiry = { label: "refine", role: "thinker", prompt, parse: parseRefinement } as const;
  const { title, background, statement } = await inquire(assignment, desk, inquiry);
  return (file) => {
    file.set({ title, background });
    file.setSection("refined prompt", statement);
  };
}

async function study(assignment: Assignment, desk: Desk, task: TaskFile): ReturnType<PhaseJob> {
  const { notes, tooling } = await research(assignment, desk, requireSection(task, "refined prompt"));
  return (file) => {
    file.setSection("verified tooling", tooling);
    file.setSection("research", notes);
  };
}

async function grill(assignment: Assignment, desk: Desk, task: TaskFile): ReturnType<PhaseJob> {
  await interview(assignment, desk, "grill Q&A", await dossier(desk, task));
  return () => {};
}

async function compose(assignment: Assignment, desk: Desk, task: TaskFile): ReturnType<PhaseJob> {
  const spec = await draftSpec(assignment, desk, await dossier(desk, task));
  return (file) => file.setSection("spec", spec);
}

async function critique(assignment: Assignment, desk: Desk, task: TaskFile): ReturnType<PhaseJob> {
  const spec = requireSection(task, "spec");
  const material = paragraphs(await dossier(desk, task), part("spec", spec));
  const problems = await triage(assignment, desk, spec, material);
  const rewritten =
    problems.length > 0 &&
    (await draftSpec(assignment, desk, paragraphs(material, part("problems-to-mend", bullets(problems)))));
  return (file) => {
    recordGate(file, "critique", rewritten ? `REWRITTEN: ${problems.join(" ")}` : "OK");
    // A person's edit during the phase outranks the rewrite.
    if (rewritten && file.section("spec") === spec) file.setSection("spec", rewritten);
  };
}

/** The critic is told what VERIFY does before any work, which shows a block that cannot fail or cannot run. */
async function triage(assignment: Assignment, desk: Desk, spec: string, material: string): Promise<string[]> {
  let verify: string;
  try {
    ({ verify } = readRunnableSpec(spec));
  } catch (error) {
    if (error instanceof TaskSpecError) return [`${error.message} ${error.hint}`];
    throw error;
  }
  const [trial] = await tryCommands(assignment.site, desk.commit, [verifyCommand(verify)]);
  const meaning = trial?.passed
    ? "So it cannot show that new behaviour works; that is right only if no behaviour is to change."
    : `That is right if the missing work is the cause. Its output ends:\n${trial?.tail}`;
  const evidence = part("trial", `Before any work, VERIFY ${trial?.verdict}. ${meaning}`);
  const prompt = paragraphs(material, evidence, TRIAGE);
  return inquire(assignment, desk, { label: "critique", role: "thinker", prompt, parse: parseProblems });
}

function draftSpec(assignment: Assignment, desk: Desk, material: string): Promise<string> {
  const parse = (reply: string): string => formatSpec(readRunnableSpec(reply));
  return inquire(assignment, desk, { label: "compose", role: "thinker", prompt: paragraphs(material, COMPOSE), parse });
}

/** All that is known so far, in an order that keeps the prompts' common start long. */
async function dossier(desk: Desk, task: TaskFile): Promise<string> {
  const statement = requireSection(task, "refined prompt");
  return paragraphs(
    await desk.tour(),
    await desk.filesNamedIn(paragraphs(task.section("raw prompt"), statement, task.section("research"))),
    part("research", task.section("research")),
    part("commands", task.section("verified tooling")),
    ownWords(task),
    part("task", statement),
    part("decisions", decisionsIn(task, "grill Q&A")),
  );
}
