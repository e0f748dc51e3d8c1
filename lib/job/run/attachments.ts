import { UserError } from "../../errors.ts";
import type { HostTool } from "../../pi/tool.ts";
import { isContinuationByte } from "../attestation.ts";

export const PATCH_CHARACTERS = 96_000;
const PART_BYTES = 48 * 1024;

/** Text that is too long for a prompt. The prompt shows its start, and a tool gives the rest. */
export class Attachments {
  readonly #blobs = new Map<string, Blob>();

  add(name: string, content: Blob): void {
    this.#blobs.set(name, content);
  }

  /** All of `text` if it fits in `characters`, or else its start and how to get it all. */
  fit(name: string, text: string, characters: number): string {
    if (text.length <= characters) return text;
    this.add(name, new Blob([text]));
    return `${text.slice(0, characters).toWellFormed()}\n[Cut short. read_attachment gives all of ${JSON.stringify(name)}.]`;
  }

  /** The part of a prompt that shows the change to judge. */
  patchSection(patch: string): string {
    const shown = this.fit("patch", patch, PATCH_CHARACTERS);
    return `The files that you see hold this patch already:\n<patch>\n${shown}\n</patch>`;
  }

  /** None if nothing is attached, so that most workers' tools are the same. */
  get tools(): HostTool[] {
    if (this.#blobs.size === 0) return [];
    const properties = { name: { type: "string" }, part: { type: "integer", minimum: 1, description: "From 1" } };
    return [
      {
        name: "read_attachment",
        description: "Read one part of an attachment that the task names.",
        parameters: { type: "object", properties, required: ["name"] },
        run: ({ name, part = 1 }) => this.#read(String(name), Number(part)),
      },
    ];
  }

  async #read(name: string, part: number): Promise<string> {
    const blob = this.#blobs.get(name);
    if (!blob) throw new UserError(`There is no attachment ${name}.`, "Use a name that the task gives.");
    const bytes = await blob.slice((part - 1) * PART_BYTES, part * PART_BYTES + 3).bytes();
    // A character that straddles a cut belongs to the part that it starts in.
    const boundary = (at: number): number =>
      at +
      Math.max(
        0,
        [0, 1, 2, 3].findIndex((step) => !isContinuationByte(bytes[at + step])),
      );
    const text = Buffer.from(bytes.subarray(boundary(0), boundary(PART_BYTES))).toString();
    return `[Part ${part} of ${Math.ceil(blob.size / PART_BYTES)}]\n${text}`;
  }
}
