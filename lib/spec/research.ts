import { describeError } from "../errors.ts";
import type { HostTool } from "../pi/tool.ts";
import type { Desk } from "../research/desk.ts";
import { markFences } from "../research/fences.ts";
import { presentMaterial } from "../research/material.ts";
import { findPackages, findUrls } from "../research/mentions.ts";
import { remember } from "../research/run-cache.ts";
import { type ResearchTools, researchTools } from "../research/tools.ts";
import { clip, paragraphs } from "../text.ts";
import type { Assignment } from "./assignment.ts";
import { inquire, type ParsedConsultation } from "./attempts.ts";
import { bullets, ownWords, part, RESEARCH } from "./prompts.ts";
import { isNone, parseCommands, parseNotes } from "./replies.ts";
import type { TaskFile } from "./task-file.ts";
import { tryCommands } from "./trial.ts";

interface Study {
  assignment: Assignment;
  desk: Desk;
  task: TaskFile;
  statement: string;
  /** The part of a prompt that says what is wanted. */
  wanted: string;
  tools: ResearchTools;
}

const MOST_SOURCES_OF_A_KIND = 3;
const NOTES_BYTES = 4000;

/** Each returns nothing, and calls no worker, where code can tell that there is nothing to find. */
const TOPICS: Record<string, (study: Study) => Promise<string>> = {
  Files: studyFiles,
  APIs: studyApis,
  Background: studyBackground,
  Tooling: studyTooling,
};

/** The bodies of the `research` and `verified tooling` sections. */
export async function research(
  assignment: Assignment,
  desk: Desk,
  statement: string,
): Promise<Record<"notes" | "tooling", string>> {
  const { workspace, settings, orders, cache } = assignment;
  const tools = researchTools({ project: workspace.root, settings, userUrls: orders.userUrls, runCache: cache });
  const task = assignment.read();
  const study = {
    assignment,
    desk,
    task,
    statement,
    wanted: paragraphs(ownWords(task), part("task", statement)),
    tools,
  };
  const found = new Map<string, Promise<string>>();
  for (const [name, topic] of Object.entries(TOPICS)) {
    found.set(name, topic(study));
    if (!orders.parallelResearch) await found.get(name);
  }
  // One failure lets the others finish, since what they find is kept.
  await Promise.allSettled(found.values());
  const texts = await Promise.all([...found].map(async ([name, text]) => [name, await text] as const));
  const notes = texts.map(([name, text]) => name !== "Tooling" && text && `### ${name}\n\n${text}`);
  return { notes: paragraphs(...notes), tooling: (await found.get("Tooling")) ?? "" };
}

async function studyFiles(study: Study): Promise<string> {
  const { desk, task, statement, wanted } = study;
  const named = await desk.filesNamedIn(paragraphs(task.section("raw prompt"), statement));
  const prompt = paragraphs(await desk.tour(), named, wanted, RESEARCH.files);
  return takeNotes(study, { label: "files", role: "reader", prompt });
}

async function studyApis(study: Study): Promise<string> {
  const { assignment, task, statement, wanted, tools } = study;
  const request = paragraphs(task.section("raw prompt"), task.section("context"));
  // A URL inside an inlined file or a code block is data, not a page that the user points to.
  const prose = markFences(request).flatMap(({ text, place }) => (place === "prose" ? [text] : []));
  const question = task.field("title") ?? statement;
  const fetch = (tool: HostTool, field: string, sources: string[]): Promise<string>[] =>
    sources.slice(0, MOST_SOURCES_OF_A_KIND).map((source) =>
      tool.run({ [field]: source, question }, assignment.run.signal).catch((error) => {
        assignment.run.signal.throwIfAborted();
        assignment.run.warn(`${source} was not read. ${describeError(error)}`);
        return "";
      }),
    );
  const material = (
    await Promise.all([
      ...fetch(tools.package, "name", findPackages(request, assignment.workspace.root)),
      ...fetch(tools.url, "url", findUrls(prose.join("\n"))),
    ])
  ).filter(Boolean);
  if (material.length === 0) return "";
  const prompt = paragraphs(presentMaterial(material), wanted, RESEARCH.apis);
  return takeNotes(study, { label: "APIs", role: "thinker", prompt });
}

async function studyBackground(study: Study): Promise<string> {
  const { desk, task, wanted, tools } = study;
  const background = task.field("background");
  if (background && isNone(background)) return "";
  const prompt = paragraphs(await desk.tour(), wanted, part("look-up", background), RESEARCH.domain);
  return takeNotes(study, { label: "background", role: "reader", prompt, tools: Object.values(tools) });
}

async function studyTooling({ assignment, desk }: Study): Promise<string> {
  const { verify, mustPass } = assignment.settings;
  const configured = [...verify, ...mustPass].map(
    (command) => `\`${command}\` is configured, so it runs besides VERIFY`,
  );
  if (configured.length > 0) return bullets(configured);

  const tour = await desk.tour();
  const inquiry = { label: "tooling", role: "thinker", prompt: paragraphs(tour, RESEARCH.tooling) } as const;
  assignment.run.setState("RESEARCH: tooling");
  // Only the files of the tour bear on the answer, so a task that merely adds others reuses it.
  const coreFiles = tour.split("\n\n--- ").slice(1);
  const claims = await remember(assignment.cache, ["tooling", coreFiles], () =>
    inquire(assignment, desk, { ...inquiry, parse: parseCommands }),
  );
  const trials = await tryCommands(assignment.site, desk.commit, claims);
  const lines = trials.map(
    ({ command, passed, verdict }) => `\`${command}\` ${verdict}${passed ? "" : " (not verified)"}`,
  );
  return bullets(lines) || "No command is known.";
}

/** Kept until the phase ends, which its timing marks: a resume repeats no finished worker, and a phase set back does. */
function takeNotes(
  { assignment, desk, task }: Study,
  inquiry: Omit<ParsedConsultation<string>, "parse">,
): Promise<string> {
  const key = [assignment.id, task.section("phase timings"), desk.commit, inquiry.prompt];
  return remember(assignment.cache, key, async () => {
    assignment.run.setState(`RESEARCH: ${inquiry.label}`);
    return clip(await inquire(assignment, desk, { ...inquiry, parse: parseNotes }), NOTES_BYTES);
  });
}
