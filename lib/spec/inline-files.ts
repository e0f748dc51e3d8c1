import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { readTextFile } from "../config/text-file.ts";
import { UserError } from "../errors.ts";
import { fenced, markFences } from "../research/fences.ts";

export interface InlinedRequest {
  /** The request, followed by the text of each file. */
  text: string;
  /** The real paths of the files. */
  files: string[];
  /** Mentions that look like a file's name but were not inlined, to warn of: a typo, or a file yet to be written. */
  skipped: string[];
}

const MAX_FILES = 20;
const MAX_TOTAL_BYTES = 256 * 1024;
const MENTION = /(?<![^\s(["'`])@(?:"([^"]{1,1000})"|([^\s"'`]{1,1000}))/g;

/**
 * Appends the file behind each `@path` or `@"a path"`. Mentions in code blocks and in the files themselves are text.
 * For a request that a model wrote, pass `only`: the `files` of the user's own request.
 */
export function inlineFiles(request: string, folder: string, only?: readonly string[]): InlinedRequest {
  const names = new Map<string, string>();
  const skipped = new Set<string>();
  for (const spellings of findMentions(request)) {
    const [found] = spellings.flatMap((name) => {
      const file = findFile(resolve(folder, name.replace(/^~(?=\/)/, homedir)));
      return file && (!only || only.includes(file)) ? [{ name, file }] : [];
    });
    if (found) names.set(found.file, names.get(found.file) ?? found.name);
    else for (const name of spellings.filter((name) => /^[^@]*\.[a-z]\w*$/i.test(name))) skipped.add(name);
  }

  const files = [...names.keys()];
  if (files.length > MAX_FILES || Math.sumPrecise(files.map((file) => statSync(file).size)) > MAX_TOTAL_BYTES) {
    throw new UserError(
      `The request inlines more than the limit of ${MAX_FILES} files and ${MAX_TOTAL_BYTES / 1024} KB in all.`,
      "Name large files without the @; workers can read them.",
    );
  }
  const blocks = [...names].map(([file, name]) => `Contents of ${name}:\n${fenced(readTextFile(file).trimEnd())}`);
  return { text: [request, ...blocks].join("\n\n"), files, skipped: [...skipped] };
}

/** Each mention as written, then without the punctuation that may belong to the sentence. */
function findMentions(request: string): string[][] {
  return markFences(request)
    .flatMap(({ text, place }) => (place === "prose" ? [...text.matchAll(MENTION)] : []))
    .map(([, quoted, bare = ""]) => (quoted ? [quoted] : [bare, bare.replace(/[.,;:!?)\]]+$/, "")]));
}

function findFile(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? realpathSync(path) : undefined;
  } catch {
    // Most words after an @ are no path at all.
    return undefined;
  }
}
