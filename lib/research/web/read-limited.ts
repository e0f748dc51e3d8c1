import { MEGABYTE } from "../../config/text-file.ts";
import { UserError } from "../../errors.ts";

/** Collects a stream, and stops reading as soon as it passes the limit. `source` names it in the error. */
export async function readLimited(
  chunks: AsyncIterable<Uint8Array>,
  source: string,
  maxBytes: number,
): Promise<Buffer> {
  const received: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > maxBytes) {
      throw new UserError(`${source} is larger than the limit of ${maxBytes / MEGABYTE} MB.`, "Use a smaller source.");
    }
    received.push(chunk);
  }
  return Buffer.concat(received);
}
