import type { Desk } from "../research/desk.ts";
import { postQuestion, type QuestionText, waitForAnswer } from "../store/questions.ts";
import { Ending } from "../store/run.ts";
import { clip, oneLine, paragraphs } from "../text.ts";
import type { Assignment } from "./assignment.ts";
import { inquire } from "./attempts.ts";
import { type Exchange, formatExchanges, parseExchanges } from "./grill.ts";
import { GRILL } from "./prompts.ts";
import { parseGrill } from "./replies.ts";
import type { SectionName, TaskFile } from "./task-file.ts";

const NO_QUESTIONS = "No questions.";
const SKIPPED = "Skipped; choose the simplest reading.";
const RECOMMENDED = "\nRecommended: ";
const SHOWN_BYTES = 600;

/**
 * Fills a section with questions about `material` and their answers. The questions are saved before any is asked, and
 * each answer as it comes, so a resume repeats neither.
 */
export async function interview(
  assignment: Assignment,
  desk: Desk,
  section: SectionName,
  material: string,
): Promise<void> {
  const exchangesIn = (task: TaskFile): Exchange[] => parseExchanges(task.section(section) ?? "");
  if (!assignment.read().section(section)) {
    const prompt = paragraphs(material, GRILL);
    const items = await inquire(assignment, desk, { label: "grill", role: "thinker", prompt, parse: parseGrill });
    const exchanges = items.map(({ question, answer, recommended }) =>
      answer && !recommended
        ? { question, answer, by: "context" }
        : { question: recommended ? question + RECOMMENDED + recommended : question, answer: "" },
    );
    assignment.update((task) => task.setSection(section, formatExchanges(exchanges) || NO_QUESTIONS));
  }

  for (;;) {
    const open = exchangesIn(assignment.read()).find(({ question, answer }) => question && !answer);
    if (!open) return;
    const [text = "", recommended] = open.question.split(RECOMMENDED);
    const { yolo } = assignment.orders;
    const answer = (yolo ? recommended : await askUser(assignment, { text, recommended })) || SKIPPED;
    assignment.update((task) => {
      const exchanges = exchangesIn(task);
      const same = exchanges.find((other) => other.question === open.question && !other.answer);
      if (!same) return;
      Object.assign(same, { answer, by: yolo ? "yolo" : "user" });
      task.setSection(section, formatExchanges(exchanges));
    });
  }
}

/** What was decided, for a later worker. A recommendation that was not taken would only mislead it. */
export function decisionsIn(task: TaskFile, section: SectionName): string {
  const body = task.section(section) ?? "";
  const exchanges = parseExchanges(body);
  if (exchanges.length === 0) return body === NO_QUESTIONS ? "" : body;
  return formatExchanges(
    exchanges.map(({ question, answer }) => ({ question: question.split(RECOMMENDED)[0] ?? "", answer })),
  );
}

/** Waits for the first answer from anyone. Undefined if the question is skipped. */
export async function askUser({ run, options }: Assignment, text: QuestionText): Promise<string | undefined> {
  const question = postQuestion(run, text);
  const closed = new AbortController();
  const shown = (words: string): string => clip(oneLine(words), SHOWN_BYTES);
  const recommendation = text.recommended ? ` Recommended: ${shown(text.recommended)}` : "";
  const command = `gaffer task --answer ${question.id} ${text.choices?.join("|") ?? '"TEXT"'}`;
  run.setActivity("waiting");
  run.setState(`QUESTION: ${shown(text.text)}${recommendation} — ${command}`);
  options.onStart?.();
  options.onQuestion?.(question, closed.signal);

  const answer = await waitForAnswer(run, question).finally(() => closed.abort());
  run.setState("ANSWERED");
  if (answer.kind === "cancel") throw new Ending("CANCELLED", "Cancelled at a question.");
  if (answer.kind === "text") return answer.text.trim() || undefined;
  return answer.kind === "accept" ? text.recommended : undefined;
}
