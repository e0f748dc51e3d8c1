import { UserError } from "../errors.ts";
import { fenced, type MarkdownLine, markFences } from "../research/fences.ts";

export interface TaskSpec {
  goal: string;
  constraints: string;
  acceptance: string;
  /** One shell script. */
  verify: string;
  /** Any prose around the VERIFY block. */
  notes: string;
}

/** The message and the hint suit a person and a model that is asked to try again. */
export class TaskSpecError extends UserError {
  readonly failure: "compose_invalid" | "no_verify_block";

  constructor(failure: TaskSpecError["failure"], message: string, hint: string) {
    super(message, hint);
    this.failure = failure;
  }
}

interface Heading {
  part: string;
  index: number;
  /** Text on the heading's own line. */
  rest: string;
}

const PARTS = ["GOAL", "CONSTRAINTS", "ACCEPTANCE", "VERIFY"];
const HEADING = /^(?:#{1,6} +)?\**(GOAL|CONSTRAINTS|ACCEPTANCE(?: CRITERIA)?|VERIFY)\b\**:?\**(.*)/is;
const SHELL_FENCE = /^\s*(`+|~+) *(sh|bash|shell)?\s*$/i;
const VERIFY_HINT = 'End the spec with a line "VERIFY:" and one closed ```sh block of commands.';

/** Reads a spec as models and people write it: headings may be bold, marked with # or in another case. */
export function parseSpec(text: string): TaskSpec {
  const lines = markFences(unwrap(text.replace(/\r\n?/g, "\n").trim()));
  const headings = PARTS.map((part) => findHeading(lines, part)).sort((a, b) => a.index - b.index);
  const bodyOf = (part: string): MarkdownLine[] => {
    const position = headings.findIndex((heading) => heading.part === part);
    const { index, rest } = headings[position] as Heading;
    return [{ text: rest, place: "prose" }, ...lines.slice(index + 1, headings[position + 1]?.index)];
  };
  const [goal = "", constraints = "", acceptance = ""] = PARTS.map((part) => join(bodyOf(part)).trim());
  if (!goal || !acceptance) {
    throw new TaskSpecError("compose_invalid", `The spec's ${goal ? "ACCEPTANCE" : "GOAL"} is empty.`, "Fill it in.");
  }
  return { goal, constraints, acceptance, ...readVerifyBlock(bodyOf("VERIFY")) };
}

/** The plain form, which pi-task reads too. */
export function formatSpec({ goal, constraints, acceptance, verify, notes }: TaskSpec): string {
  const parts = [`GOAL\n${goal}`, `CONSTRAINTS\n${constraints}`, `ACCEPTANCE\n${acceptance}`];
  return [...parts, `VERIFY:\n${fenced(verify, "sh")}`, notes].join("\n\n").trimEnd();
}

/** Models like to put their whole answer in a code block. */
function unwrap(text: string): string {
  const [, fence, inner] = /^(`{3,})(?:markdown|md|text)?\n(.*)\n\1$/s.exec(text) ?? [];
  if (inner === undefined) return text;
  // The last fence may close both the wrapper and the VERIFY block.
  return ["open", "code"].includes(markFences(inner).at(-1)?.place ?? "") ? `${inner}\n${fence}` : inner;
}

function findHeading(lines: MarkdownLine[], part: string): Heading {
  const candidates = lines.flatMap(({ text, place }, index) => {
    const [, word = "", rest = ""] = (place === "prose" && HEADING.exec(text.trim())) || [];
    if (!word.toUpperCase().startsWith(part)) return [];
    return [
      { part, index, rest: rest.trim(), isUpperCase: word.startsWith(part), hasColon: /^[^:]{0,30}:/.test(text) },
    ];
  });
  // "Verify that it builds" is prose, unless nothing is more like a heading.
  const [heading, twin] =
    [
      candidates.filter(({ isUpperCase, rest }) => isUpperCase && !rest),
      candidates.filter(({ isUpperCase }) => isUpperCase),
      candidates.filter(({ rest }) => !rest),
      candidates.filter(({ hasColon }) => hasColon),
    ].find(({ length }) => length > 0) ?? [];

  if (twin) throw new TaskSpecError("compose_invalid", `The spec has more than one ${part}.`, "Merge them.");
  if (heading) return heading;
  if (part === "VERIFY") throw new TaskSpecError("no_verify_block", "The spec has no VERIFY block.", VERIFY_HINT);
  throw new TaskSpecError("compose_invalid", `The spec has no ${part}.`, `Give it the headings ${PARTS.join(", ")}.`);
}

function readVerifyBlock(lines: MarkdownLine[]): Pick<TaskSpec, "verify" | "notes"> {
  const refuse = (what: string): TaskSpecError => new TaskSpecError("no_verify_block", `VERIFY ${what}.`, VERIFY_HINT);
  const open = lines.findIndex(({ place }) => place === "open");
  const close = lines.findIndex(({ place }) => place === "close");
  if (!SHELL_FENCE.test(lines[open]?.text ?? "")) throw refuse("is not followed by a block of shell code");
  if (close === -1) throw refuse("has a block that is never closed");
  // Running only the first would pass work that the second fails.
  if (lines.slice(close).some(({ place }) => place === "open")) throw refuse("has more than one block");

  const indent = new RegExp(`^ {0,${lines[open]?.text.search(/\S/)}}`);
  const script = lines.slice(open + 1, close).map(({ text }) => text.replace(indent, ""));
  if (script.every((line) => /^\s*(#|$)/.test(line))) throw refuse("has no commands");
  const notes = [lines.slice(0, open), lines.slice(close + 1)].map((prose) => join(prose).trim());
  return { verify: script.join("\n").trim(), notes: notes.join("\n\n").trim() };
}

function join(lines: MarkdownLine[]): string {
  return lines.map(({ text }) => text).join("\n");
}
