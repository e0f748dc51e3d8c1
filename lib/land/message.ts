import type { Unit } from "../store/units.ts";
import { paragraphs, plain, subjectOf } from "../text.ts";
import type { LandOptions } from "./landing.ts";

const CO_AUTHOR = /^\s*co-authored-by\s*:/i;

/** The message of one commit. Of several units the last gives the subject, and the body lists them all. */
export function commitMessage(units: Unit[], given: Pick<LandOptions, "subject" | "body">): string {
  const messages = units.map(ownMessage);
  const { subject = "", body = "" } = messages.at(-1) ?? {};
  const summary = messages.length > 1 ? messages.map((message) => `- ${message.subject}`).join("\n") : body;
  return paragraphs(given.subject?.trim() || subject, (given.body ?? summary).trim());
}

function ownMessage({ message = "", task, name }: Unit): { subject: string; body: string } {
  const [subject, ...body] = forTheLog(message).split("\n");
  return { subject: subject || subjectOf(forTheLog(task)) || name, body: body.join("\n").trim() };
}

/** A model's text, without co-authors or anything that would steer the terminal of whoever reads the log. */
function forTheLog(text: string): string {
  return plain(text)
    .split("\n")
    .filter((line) => !CO_AUTHOR.test(line))
    .map((line) => line.trimEnd())
    .join("\n")
    .trim();
}
