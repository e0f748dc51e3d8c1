import type { z } from "zod";
import { UserError } from "../errors.ts";
import { oneLine } from "../text.ts";

const MOST_SHOWN = 50;

/** One thing wrong with a file. */
export interface Problem {
  /** Where, as in `tasks[2].after`; empty for the file as a whole. */
  field: string;
  message: string;
  fix: string;
}

/** Everything wrong with one file, so that it can be mended in one go. */
export class InvalidFileError extends UserError {
  readonly problems: Problem[];

  constructor(heading: string, problems: Problem[]) {
    const lines = problems.slice(0, MOST_SHOWN).map((problem) => `  ${describeProblem(problem)}`);
    if (problems.length > MOST_SHOWN) lines.push(`  ...and ${problems.length - MOST_SHOWN} more.`);
    super([`${heading}:`, ...lines].join("\n"), "Correct the file, then try again.");
    this.name = "InvalidFileError";
    this.problems = problems;
  }
}

export function describeProblem({ field, message, fix }: Problem): string {
  return oneLine(`${field ? `${field}: ` : ""}${message} ${fix}`);
}

/** Adds problems with the keys of the object at `parent`, which is empty for the file as a whole. */
export function reporter(problems: Problem[], parent = "") {
  return (key: string, message: string, fix: string): void => {
    problems.push({ field: parent ? `${parent}.${key}` : key, message, fix });
  };
}

/** The value as the schema reads it, or an `InvalidFileError` that names `source`. */
export function parseWith<Schema extends z.ZodType>(schema: Schema, value: unknown, source: string): z.output<Schema> {
  const problems: Problem[] = [];
  const parsed = tryParse(schema, value, problems);
  if (parsed === undefined) throw new InvalidFileError(`${source} is not valid`, problems);
  return parsed;
}

/** The value as the schema reads it, or undefined with the reasons added to `problems`. A schema's own message is the fix. */
export function tryParse<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  problems: Problem[],
  path: PropertyKey[] = [],
): z.output<Schema> | undefined {
  const result = schema.safeParse(value, { reportInput: true, error: suggestFix });
  for (const issue of result.error?.issues ?? []) addIssue(issue, path, problems);
  return result.data;
}

/** `tryParse` that keeps the sound fields of a faulty object, so that later rules can report in the same pass. */
export function parseFields<Schema extends z.ZodObject>(
  schema: Schema,
  value: unknown,
  problems: Problem[],
  path: PropertyKey[] = [],
): Partial<z.output<Schema>> {
  const whole = tryParse(schema, value, problems, path);
  if (whole) return whole;
  const fields = Object.entries(schema.shape).map(([key, field]) => [key, field.safeParse(Object(value)[key]).data]);
  return Object.fromEntries(fields);
}

/** A value as it is quoted in a message: short, and on one line. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return value.length === 0 ? "an empty list" : `a list of ${value.length}`;
  if (typeof value === "object" && value !== null) return "an object";
  return JSON.stringify(typeof value === "string" && value.length > 80 ? `${value.slice(0, 80)}...` : value);
}

function addIssue(issue: z.core.$ZodIssue, parent: PropertyKey[], problems: Problem[]): void {
  const path = [...parent, ...issue.path];
  const intended = issue.code === "invalid_union" ? intendedBranch(issue.errors) : undefined;
  if (intended) {
    for (const inner of intended) addIssue(inner, path, problems);
  } else if (issue.code === "invalid_key") {
    for (const inner of issue.issues) addIssue(inner, path, problems);
  } else if (issue.code === "unrecognized_keys") {
    for (const key of issue.keys) {
      problems.push({ field: fieldName([...path, key]), message: "Unknown key.", fix: issue.message });
    }
  } else {
    const message = issue.input === undefined ? "Missing." : `Found ${quote(issue.input)}.`;
    problems.push({ field: fieldName(path), message, fix: issue.message });
  }
}

/** Of a union's branches, the one that the value has the right type for. */
function intendedBranch(branches: z.core.$ZodIssue[][]): z.core.$ZodIssue[] | undefined {
  const isOtherType = (issue: z.core.$ZodIssue): boolean =>
    issue.path.length === 0 && (issue.code === "invalid_type" || issue.code === "invalid_value");
  const candidates = branches.filter((issues) => !issues.some(isOtherType));
  return candidates.length === 1 ? candidates[0] : undefined;
}

function fieldName(path: PropertyKey[]): string {
  const parts = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  return parts.join("").replace(/^\./, "");
}

const TYPE_NAMES: Record<string, string> = {
  array: "a list",
  boolean: "true or false",
  int: "a whole number",
  object: "an object",
  record: "an object",
};
const SIZE_UNITS: Record<string, string> = { array: " item(s)", string: " character(s)" };

function suggestFix(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return `Give ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}.`;
    case "invalid_value":
      return `Use ${issue.values.map(quote).join(" or ")}.`;
    case "too_small":
      return `Give ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}${SIZE_UNITS[issue.origin] ?? ""}.`;
    case "too_big":
      return `Give at most ${issue.maximum}${SIZE_UNITS[issue.origin] ?? ""}.`;
    case "unrecognized_keys":
      return `Remove it, or use one of: ${Object.keys((issue.inst as z.ZodObject).shape).join(", ")}.`;
    default:
      return undefined;
  }
}
