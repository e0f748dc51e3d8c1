import { describeFailures } from "../gate/send-back.ts";
import type { Failure } from "../gate/types.ts";
import type { Profile, Role } from "../store/units.ts";
import { paragraphs } from "../text.ts";

// Nothing here may vary between workers: an equal prefix is what lets a provider's cache hit.
const SYSTEM_PROMPTS: Record<Role, string> = {
  writer: `You change code in the current folder. Do the task, and nothing else.
- Act only by calling tools. Use relative paths.
- Files shown with the task are current. Do not read them again.
- Make all your edits and call finish in the same reply when you can.
- You need not commit or run tests: your work is committed and checked for you, and new failures come back to you.
- Never delete, skip or weaken a test or a check to get a pass.
- If the task cannot be done, call finish with status "blocked" and say why.`,
  reader: `You answer from the files in the current folder, which you cannot change.
- Use relative paths. Files shown with the task are current. Do not read them again.
- Make independent calls in the same reply.
- State only what you saw, and where. Say what you could not find.
- Then call finish, with the whole answer in brief.`,
  reviewer: `You review a change to the files in the current folder, which you cannot change.
- Look for real faults: wrong results, missed requirements, weakened tests. Give evidence for each.
- Use relative paths. Read more only where the patch is not enough.
- Then call finish with your verdict. Approve only if no finding is medium or worse.`,
  thinker: "Answer from the text that you are given, in exactly the form that is asked for.",
};

export const NUDGES = {
  resume: "Go on with the task from where you stopped.",
  empty: "Your reply was empty. Go on with the task.",
  "cut-off": "Your reply was cut off. Go on, in smaller steps.",
  "leaked-call":
    "You wrote a tool call as text, so nothing ran. Call the tool again, in exactly the format that you were given for calls.",
  finish: "Now call finish, with every field that it requires.",
  wrapUp: "You can use no more tools. In a few lines, say what you changed and what is left to do.",
};

export function systemPrompt({ role, instructions }: Profile): string {
  return paragraphs(SYSTEM_PROMPTS[role], instructions);
}

export function sendBack(failures: Failure[]): string {
  return `These problems must be fixed. Fix only these, then call finish.\n\n${describeFailures(failures)}`;
}

export function conflictsPrompt(paths: string[]): string {
  return `Your work was moved onto newer code, and these files now hold conflict markers: ${paths.join(", ")}.
In each, the first side is the newer code and the second is yours. Keep the intent of both, remove the markers, then call finish.`;
}
