import type { Consultation } from "../driver/consult.ts";
import { Breakdown } from "../driver/worker.ts";
import { describeError, UserError } from "../errors.ts";
import type { Desk } from "../research/desk.ts";
import { clip, paragraphs } from "../text.ts";
import type { Assignment } from "./assignment.ts";
import { recordLoopEvent } from "./records.ts";
import { ReplyError } from "./replies.ts";
import { TaskSpecError } from "./spec.ts";

/** pi-task's names, which a failed task's `reason` starts with. */
export type FailureClass =
  | "loop_detected"
  | "leaked_tool_call"
  | "model_error"
  | "no_verify_block"
  | "compose_invalid"
  | "model_unreachable"
  | "other";

export class AttemptsSpent extends UserError {
  constructor(
    readonly failure: FailureClass,
    message: string,
  ) {
    super(message, failure === "model_unreachable" ? "Check the model's server." : "Try another --model.");
  }
}

export interface ParsedConsultation<Value> extends Consultation {
  /** Names the worker in notes. */
  label: string;
  /** Throws a `ReplyError` or a `TaskSpecError` on a reply that will not do. */
  parse(reply: string): Value;
}

interface Fault {
  failure: FailureClass;
  /** For the next worker. */
  advice?: string;
}

const RETRIES = 3;
const QUOTED_REPLY_BYTES = 4000;
const UNREACHABLE: Fault = { failure: "model_unreachable" };
const NO_REPLY: Fault = {
  failure: "model_error",
  advice: "Its reply was empty or cut off. Answer at once, and briefly.",
};
/** No retry mends the others, such as a wrong key or a spent budget. */
const PASSING_FAULTS: Partial<Record<Breakdown["kind"], Fault>> = {
  leash: { failure: "loop_detected", advice: "It went round in circles. Repeat no call, and finish early." },
  "leaked-call": { failure: "leaked_tool_call", advice: "It wrote a tool call as text. Write only the answer." },
  empty: NO_REPLY,
  "cut-off": NO_REPLY,
  outage: UNREACHABLE,
  "rate-limit": UNREACHABLE,
  silence: UNREACHABLE,
  "hung-tool": UNREACHABLE,
};

/** Asks a fresh worker, and after a fault that may pass another, which is told what went wrong. */
export async function inquire<Value>(
  assignment: Assignment,
  desk: Desk,
  inquiry: ParsedConsultation<Value>,
): Promise<Value> {
  const { label, parse, ...question } = inquiry;
  const advice = new Set<string>();
  for (let retry = 0, reply = ""; ; retry++) {
    try {
      const prompt = paragraphs(question.prompt, advice.size > 0 && sharpen([...advice], reply, retry));
      reply = "";
      reply = (await desk.consult({ ...question, prompt, onStart: assignment.options.onStart })).text;
      return parse(reply);
    } catch (error) {
      const fault = assignment.run.signal.aborted ? undefined : classify(error);
      if (!fault) throw error;
      const { message } = error as Error;
      const event = `${label}: ${fault.failure}, attempt ${retry + 1}: ${clip(message, 300)}`;
      assignment.update((task) => recordLoopEvent(task, event));
      if (retry === RETRIES) throw new AttemptsSpent(fault.failure, `${label} failed ${retry + 1} times. ${message}`);
      assignment.run.note(event);
      if (fault.advice) advice.add(fault.advice);
    }
  }
}

function classify(error: unknown): Fault | undefined {
  if (error instanceof TaskSpecError) return { failure: error.failure, advice: describeError(error) };
  if (error instanceof ReplyError) return { failure: "other", advice: describeError(error) };
  return error instanceof Breakdown ? PASSING_FAULTS[error.kind] : undefined;
}

/** The first retry may mend the last reply. Later ones start afresh, since a weak model copies what it is shown. */
function sharpen(advice: string[], reply: string, retry: number): string {
  return paragraphs(
    retry === 1 &&
      reply &&
      `An earlier attempt gave this:\n<rejected>\n${clip(reply, QUOTED_REPLY_BYTES)}\n</rejected>`,
    `${retry === 1 ? "That attempt" : `${retry} attempts`} failed:\n${advice.map((line) => `- ${line}`).join("\n")}`,
    retry > 1 && "Keep exactly to the form that is asked for above. Write nothing before it or after it.",
  );
}
