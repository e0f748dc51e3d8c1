import type { z } from "zod";
import { describeProblem, type Problem, tryParse } from "../config/problems.ts";
import { describeError, UserError } from "../errors.ts";

/** A `UserError` with a status other than 400. */
export class HttpError extends UserError {
  constructor(
    readonly status: number,
    message: string,
    hint: string,
  ) {
    super(message, hint);
  }
}

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect", "manifest", "worker"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With this the browser itself refuses to take a string for markup.
  "require-trusted-types-for 'script'",
  "trusted-types service-worker",
];

/** Sent with every response. */
export const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "cache-control": "no-store",
  // Else a client could queue requests on one connection and read no answer, and those would pile up in memory.
  connection: "close",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

export function json(body: unknown, status = 200): Response {
  return Response.json(body, { status, headers: HEADERS });
}

export function errorResponse(error: unknown): Response {
  if (!(error instanceof UserError)) return json({ error: describeError(error) }, 500);
  return json({ error: error.message, hint: error.hint }, error instanceof HttpError ? error.status : 400);
}

export async function readBody(request: Request): Promise<unknown> {
  const text = await request.text();
  try {
    return JSON.parse(text || "{}");
  } catch {
    throw new UserError("The body is not JSON.", "Send one JSON object.");
  }
}

export function parseRequest<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const problems: Problem[] = [];
  const parsed = tryParse(schema, value, problems);
  if (parsed !== undefined) return parsed;
  throw new UserError("The request is not valid.", problems.slice(0, 3).map(describeProblem).join(" "));
}
