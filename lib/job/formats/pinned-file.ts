import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, lstatSync, openSync, readSync, type Stats } from "node:fs";
import { describeError, UserError } from "../../errors.ts";
import type { Artifact } from "../types.ts";

export type StrictSpecErrorCode =
  | "SPEC_UNSTABLE"
  | "SPEC_TOO_LARGE"
  | "SPEC_HASH_MISMATCH"
  | "SPEC_MALFORMED"
  | "ARTIFACT_UNSTABLE"
  | "ARTIFACT_INVALID"
  | "ARTIFACT_SIZE_MISMATCH"
  | "ARTIFACT_HASH_MISMATCH";

/** The first fault of a strict spec. Its message is `CODE: detail`, which pi-squad's users match on. */
export class StrictSpecError extends UserError {
  readonly code: StrictSpecErrorCode;

  constructor(code: StrictSpecErrorCode, detail: string, hint: string) {
    super(`${code}: ${detail}`, hint);
    this.code = code;
  }
}

const MAX_SPEC_BYTES = 1_048_576;

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

export function readSpecBytes(path: string): Buffer {
  const stats = regularFile(path, "SPEC_UNSTABLE");
  if (stats.size > MAX_SPEC_BYTES) {
    const detail = `${path} has ${stats.size} bytes, over the limit of ${MAX_SPEC_BYTES}.`;
    throw new StrictSpecError("SPEC_TOO_LARGE", detail, "Move long content into artifacts.");
  }
  const blocks: Buffer[] = [];
  readUnchanged(path, stats, "SPEC_UNSTABLE", (block) => blocks.push(Buffer.from(block)));
  return Buffer.concat(blocks);
}

/** Throws unless the file is as the spec says. Memory does not grow with its size. */
export function verifyArtifact({ id, path, bytes, sha256: expected }: Artifact): void {
  const hint = "Restore the file, or update its bytes and sha256 in the spec.";
  const stats = regularFile(path, "ARTIFACT_UNSTABLE");
  if (stats.size !== bytes)
    throw new StrictSpecError("ARTIFACT_SIZE_MISMATCH", `${id} has ${stats.size} bytes, not ${bytes}.`, hint);
  const hash = createHash("sha256");
  readUnchanged(path, stats, "ARTIFACT_UNSTABLE", (block) => hash.update(block));
  const actual = hash.digest("hex");
  if (actual !== expected) throw new StrictSpecError("ARTIFACT_HASH_MISMATCH", `${id} has the hash ${actual}.`, hint);
}

/** A line for each artifact that has changed since the spec was read. Once a job runs, that is only reported. */
export function artifactDrift(artifacts: Artifact[]): string[] {
  return artifacts.flatMap((artifact) => {
    try {
      verifyArtifact(artifact);
      return [];
    } catch (error) {
      return [(error as Error).message];
    }
  });
}

type Unstable = "SPEC_UNSTABLE" | "ARTIFACT_UNSTABLE";

function regularFile(path: string, code: Unstable): Stats {
  const stats = orUnreadable(code, () => lstatSync(path, { throwIfNoEntry: false }));
  if (stats?.isFile()) return stats;
  const fault = !stats ? "does not exist" : stats.isSymbolicLink() ? "is a symbolic link" : "is not a regular file";
  throw new StrictSpecError(code, `${path} ${fault}.`, "Give the path of the file itself.");
}

/** Hands over the file block by block, in one reused buffer, and throws if it is no longer the one that `before` describes. */
function readUnchanged(path: string, before: Stats, code: Unstable, take: (block: Buffer) => void): void {
  const after = orUnreadable(code, () => {
    const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const buffer = Buffer.allocUnsafe(64 * 1024);
      for (let left = before.size; left > 0; ) {
        const count = readSync(file, buffer);
        take(buffer.subarray(0, count));
        left = count === 0 ? 0 : left - count;
      }
      return fstatSync(file);
    } finally {
      closeSync(file);
    }
  });
  if ((["dev", "ino", "size", "mtimeMs", "ctimeMs"] as const).some((key) => before[key] !== after[key])) {
    throw new StrictSpecError(code, `${path} changed while it was read.`, "Try again once it is fully written.");
  }
}

function orUnreadable<Result>(code: Unstable, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    const failure = code === "SPEC_UNSTABLE" ? code : "ARTIFACT_INVALID";
    throw new StrictSpecError(failure, describeError(error), "Check the path and its permissions.");
  }
}
