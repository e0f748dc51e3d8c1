import { z } from "zod";
import { editsSchema } from "../config/edits.ts";
import { objectIdSchema } from "../config/schemas.ts";
import { amount as dollars, duration, type Kind } from "../config/setting-kinds.ts";
import { SETTING_ENTRIES, type Settings } from "../config/setting-table.ts";
import { MEGABYTE } from "../config/text-file.ts";
import { UserError } from "../errors.ts";
import type { Conclusion, Outcome } from "../store/result.ts";
import { isUnitName } from "../store/units.ts";

// All that crosses the queue. Each side reads it as input: the other may be damaged, or another version.

export const PROTOCOL = 1;
/** Of one bundle, and of one conversation. The server holds them in memory. */
export const LARGEST_PARCEL_BYTES = 64 * MEGABYTE;

const OUTCOME =
  /^(VERIFIED|SETTLED-UNVERIFIED|ERROR|EXITED\(\w+\)|TIMEOUT|STALLED|VERIFY-FAILED|INCONCLUSIVE|CAPPED|BLOCKED|CANCELLED)$/;

const text = z.string().optional();
const texts = z.array(z.string());
const amount = z.number().nonnegative();
/** A monitor reads states line by line. */
const line = z.string().regex(/^\P{Cc}{1,200}$/u);

const settings = z.strictObject(
  Object.fromEntries(
    SETTING_ENTRIES.map(([key, setting]) => {
      const value = storedValue(setting.kind);
      return [key, "fallback" in setting ? value : value.optional()];
    }),
  ),
) as unknown as z.ZodType<Settings>;

/** A job's data: one run of one unit. */
export const orderSchema = z.object({
  protocol: z.literal(PROTOCOL),
  project: z.object({
    id: z.string().regex(/^[0-9a-f]{32}$/),
    /** The primary checkout at home, which a task may name. */
    root: z.string(),
    /** Where a shallow clone's history stops. */
    shallow: z.array(objectIdSchema),
    gitRemote: text,
    /** What git ignores at home besides what `.gitignore` files say. */
    ignoreRules: z.string(),
  }),
  unit: z.object({
    name: z.string().refine(isUnitName),
    task: z.string(),
    profile: z.looseObject({ role: z.enum(["writer", "reader", "reviewer", "thinker"]) }),
    settings,
    base: z.string(),
    baseCommit: objectIdSchema,
    message: text,
    conflicts: texts.optional(),
  }),
  head: objectIdSchema,
  orders: z.object({ prompt: text, edits: editsSchema.optional(), fresh: z.boolean().optional() }),
  /** What pi would choose at home, for a unit that names no model. */
  defaultModel: text,
  /** pi's session files: the unit's own so far, or else the one that it is forked from. */
  session: text,
  context: text,
});

/** From home to the worker. It is always written whole, so writing it twice does no harm. */
export const mailSchema = z.object({ steering: texts, stop: z.boolean() });

const usage = z.object({
  model: text,
  firstModel: text,
  turns: amount,
  tools: amount,
  rounds: amount,
  tokens: amount,
  cost: amount,
});

const titles = z.array(z.looseObject({ title: z.string(), detail: text }));
const verdict = z.object({
  verdict: z.enum(["pass", "fail", "inconclusive"]),
  reason: z.string(),
  remedy: text,
  newFailures: titles,
  fixed: titles,
  stillFailing: titles,
  flaky: titles,
  checks: z.array(
    z.object({ command: z.string(), mustPass: z.boolean(), verdict: z.string(), redOnBase: z.boolean().optional() }),
  ),
});

/** gaffer's events that are repeated at home. The result is not one: home writes its own. */
export const ownEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("gaffer_state"), state: line }),
  z.object({ type: z.literal("gaffer_activity"), activity: z.enum(["setup", "model", "tools", "checks", "waiting"]) }),
  z.object({ type: z.literal("gaffer_note"), text: z.string(), warning: z.boolean().optional() }),
  verdict.extend({ type: z.literal("gaffer_verdict") }),
]);

/** A line of a job's log: what one attempt has done since its last. */
export const bulletinSchema = z.object({
  attempt: z.int(),
  sequence: z.int(),
  worker: line,
  events: z.array(z.looseObject({ type: z.string() })),
  verifyLog: z.string(),
  usage,
});

/** How an attempt ended. Its commits come beside it, as a bundle. */
export const deliverySchema = z.object({
  worker: line,
  conclusion: z.object({
    outcome: z.string().regex(OUTCOME) as z.ZodType<Outcome>,
    summary: z.string(),
    hint: text,
    commit: objectIdSchema.optional(),
    gate: verdict.optional(),
    report: z
      .looseObject({
        summary: z.string(),
        status: z.enum(["done", "blocked"]).optional(),
        commitMessage: text,
        brief: text,
        sources: texts.optional(),
        verdict: z.enum(["approve", "changes_requested"]).optional(),
        findings: z
          .array(
            z.looseObject({
              severity: z.enum(["critical", "high", "medium", "low", "info"]),
              message: z.string(),
              evidence: text,
            }),
          )
          .optional(),
      })
      .optional(),
  }),
  message: text,
  session: text,
  owed: z.object({ prompt: text, edits: editsSchema.optional() }).optional(),
  /** How many of the steering messages came in time. */
  steered: z.int().nonnegative(),
});

export type Order = z.output<typeof orderSchema>;
export type Mail = z.output<typeof mailSchema>;
export type Bulletin = z.output<typeof bulletinSchema>;
export type Delivery = Omit<z.output<typeof deliverySchema>, "conclusion"> & { conclusion: Conclusion };

export interface Parcel {
  delivery: Delivery;
  /** None if the attempt made no new commit. */
  bundle?: Buffer;
}

/** The value as the schema reads it. `what` names it in the error. */
export function readMessage<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const fields = error.issues.slice(0, 3).map(({ path, message }) => `${path.join(".") || "all"}: ${message}`);
  throw new UserError(
    `The ${what} from the queue is not valid (${fields.join("; ")}).`,
    "Run the same version of gaffer on every machine.",
  );
}

/** `readMessage` for JSON text. */
export function parseMessage<Schema extends z.ZodType>(schema: Schema, json: string, what: string): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {} // The schema refuses what is not there.
  return readMessage(schema, value, what);
}

/** A setting as a unit's record holds it: times and money are plain numbers there. */
function storedValue(kind: Kind<unknown>): z.ZodType {
  if (kind === duration || kind === dollars) return z.number().positive();
  return z
    .unknown()
    .transform(kind.parse)
    .refine((value) => value !== undefined, `Expected ${kind.expected}`);
}
