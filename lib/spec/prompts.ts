import { paragraphs } from "../text.ts";
import type { TaskFile } from "./task-file.ts";

// What each worker is to do. It comes last in the prompt, after the material, where a small model heeds it best.

export const REFINE = `Restate the request for a programmer who has seen nothing else. Keep every name, value and limit that it gives. Where it is vague and the project shows what is meant, say that. Add no feature, and do not solve it.

Reply in this form:
TITLE: <an imperative line of at most 60 characters>
BACKGROUND: <a standard, protocol or field of knowledge that must be looked up first, or "none">
STATEMENT: <the request, complete and unambiguous>`;

export const RESEARCH = {
  files: `Find where this task is to be done, but do not do it. List each file to change or to imitate, and its tests, one a line: the path, why it matters, and the names in it that matter. If what is shown above is enough, call finish at once.`,
  apis: `From the material, note the calls that this task needs: exact names, signatures, versions and pitfalls. Leave out what it does not need, and invent nothing. At most 20 lines.`,
  domain: `Note the background that this task needs and the code does not show: rules, terms, formats and edge cases, each with its source. Do not do the task. At most 15 lines.`,
  tooling: `Which shell commands test, type-check, lint or build this project? Give at most 4 that the files above show. Leave out any that installs, publishes, watches or starts a server.

Reply with one line for each, or with NONE:
COMMAND: <the command>`,
};

export const GRILL = `Which questions must be settled before this can be specified? Ask only where a wrong guess would give the user something that they did not want. Most clear requests need none; ask at most 5.

If there are none, reply NONE. Otherwise write each in one of two forms.
If the text above settles it:
QUESTION: <the question>
ANSWER: <the answer, and where it is stated>
If only the user can settle it:
QUESTION: <the question>
RECOMMENDED: <the answer that you would choose>`;

export const COMPOSE = `Write the spec of this task, in exactly this form:

GOAL
<what is to be true afterwards, with every name and value that was asked for>

CONSTRAINTS
- Files to change: <paths, separated by commas>
- <each rule or decision to keep to>

ACCEPTANCE
- <each result that can be observed>

VERIFY:
\`\`\`sh
<shell commands>
\`\`\`

The VERIFY block runs as one "bash -e" script in the project's root, after the work is committed, with nobody watching. It must exit non-zero unless the acceptance points hold. It only checks: it does not do the work, change files, install anything or use git. Use the commands that are known to pass, and add a direct check of the new behaviour.`;

export const TRIAGE = `Check the spec against the task and the request. Only these count as problems:
- it leaves out or contradicts something that was asked for or decided;
- it adds work that was not asked for;
- VERIFY would fail on correct work, or pass without the work.

If there is none, reply OK. Otherwise write one line for each:
PROBLEM: <what is wrong, and how to mend it>`;

export const SPLIT = `Split this feature into the fewest tasks that can each be built, checked and committed alone. Order them so that each needs only those before it. Together they must cover all of the feature, and nothing else. A task includes its own tests.

Reply with one line for each:
- <an imperative title that names what it adds and where>`;

export const GUIDELINES = `Do the lines that this patch adds break a rule that the guidelines state? Matters of taste, old code and rules about how to work do not count.

If not, reply OK. Otherwise write one line for each:
PROBLEM: <the file, the rule, and what to change>`;

/** A titled part of a prompt, or nothing if it has no text. */
export function part(name: string, text: string | undefined): string {
  return text ? `<${name}>\n${text}\n</${name}>` : "";
}

/** What the user wrote. Every worker gets it beside a model's restatement or spec, which may have lost some of it. */
export function ownWords(task: TaskFile): string {
  const request = part("request", task.section("raw prompt"));
  const rule =
    request &&
    "That is the request in its own words. Where what follows leaves out a part of it, that part still holds.";
  return paragraphs(part("context", task.section("context")), request, rule);
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}
