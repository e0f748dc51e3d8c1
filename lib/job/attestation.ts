import { sha256 } from "./formats/pinned-file.ts";
import type { StrictSpec } from "./types.ts";

export const CHUNK_BYTES = 32_768;
export const ATTESTATION_FILE = "spec-read-attestation.json";

/** A piece of a spec. `start` and `end` count bytes. */
export interface Chunk {
  index: number;
  start: number;
  end: number;
  sha256: string;
  text: string;
}

/** The record of how much of a spec one worker received. */
export interface Attestation {
  version: 1;
  taskId: string;
  specSha256: string;
  specBytes: number;
  chunkBytes: number;
  chunkCount: number;
  /** Those that arrived intact. */
  chunks: Omit<Chunk, "text">[];
  /** Indices still to deliver. The worker has the whole spec exactly when there are none. */
  missing: number[];
}

/** Cuts a spec into chunks of at most `CHUNK_BYTES`, never inside a character. */
export function specChunks(text: string): Chunk[] {
  const bytes = Buffer.from(text);
  const chunks: Chunk[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = Math.min(start + CHUNK_BYTES, bytes.length);
    while (isContinuationByte(bytes[end])) end--;
    const piece = bytes.subarray(start, end);
    chunks.push({ index: chunks.length, start, end, sha256: sha256(piece), text: piece.toString() });
  }
  return chunks;
}

/**
 * `received` is the text of the messages in the worker's conversation, as pi reports them: prompts and tool results.
 * A chunk counts only if one of them holds it whole, so a message that was cut short proves nothing.
 */
export function attest(spec: StrictSpec, taskId: string, received: string[]): Attestation {
  const chunks = specChunks(spec.text);
  const arrived = chunks.filter((chunk) => received.some((message) => message.includes(chunk.text)));
  return {
    version: 1,
    taskId,
    specSha256: spec.sha256,
    specBytes: Buffer.byteLength(spec.text),
    chunkBytes: CHUNK_BYTES,
    chunkCount: chunks.length,
    chunks: arrived.map(({ text: _, ...record }) => record),
    missing: chunks.filter((chunk) => !arrived.includes(chunk)).map((chunk) => chunk.index),
  };
}

export function isContinuationByte(byte = 0): boolean {
  return byte >> 6 === 0b10;
}
