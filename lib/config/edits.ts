import { z } from "zod";
import { readJsonFile } from "./json-file.ts";
import { parseWith } from "./problems.ts";
import { relativePathSchema } from "./relative-path.ts";
import { MEGABYTE } from "./text-file.ts";

const MAX_FILE_BYTES = 16 * MEGABYTE;

const editSchema = z.union(
  [
    z.strictObject({
      path: relativePathSchema,
      oldText: z.string().min(1, "Give the text to replace, or write the whole file with content."),
      newText: z.string(),
    }),
    z.strictObject({ path: relativePathSchema, content: z.string() }),
  ],
  "Write exactly {path, oldText, newText} or {path, content}, all strings.",
);

/** A change that needs no model: one replacement in a file, or the file's whole content. */
export type Edit = z.output<typeof editSchema>;

export const editsSchema = z.array(editSchema).min(1);

export function readEditsFile(path: string): Edit[] {
  return parseWith(editsSchema, readJsonFile(path, MAX_FILE_BYTES), path);
}
