import { z } from "zod";

export const wordsSchema = z.string().regex(/\S/, "Give some text.");

/** The full id of a commit or a tree, in SHA-1 or SHA-256. */
export const objectIdSchema = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
