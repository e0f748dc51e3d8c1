import { realpathSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../config/text-file.ts";
import { clip, oneLine, shareOut } from "../text.ts";

/** What a newcomer would open, in order. */
const CORE_FILES = [
  /^(agents|claude)\.md$/i,
  /^(package\.json|pyproject\.toml|cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|gemfile|composer\.json|mix\.exs)$/i,
  /^readme(\.\w+)?$/i,
  /^(makefile|justfile|cmakelists\.txt|tsconfig\.json|deno\.jsonc?|setup\.(py|cfg)|tox\.ini|gaffer\.toml)$/i,
  /^((src|lib|app|cmd)\/([\w-]+\/)?)?(index|main|lib|app|cli|__main__)\.([cm]?[jt]sx?|py|rs|go|rb|c|cpp|java|kt|swift)$/i,
  /^(\.github\/workflows\/[^/]+\.ya?ml|\.gitlab-ci\.yml)$/,
  /^(docs\/)?(architecture|contributing)\.md$/i,
];
const MAX_FILES_OF_A_KIND = 3;
const MIN_BYTES_FOR_A_FILE = 600;
const LAYOUT_SHARE = 1 / 4;

/** The project's layout and core files in at most `maxBytes`, to spare each worker the same first reads. */
export function tourRepository(root: string, trackedFiles: readonly string[], maxBytes = 16_000): string {
  const layout = clip(describeLayout(trackedFiles, maxBytes * LAYOUT_SHARE), maxBytes * LAYOUT_SHARE);
  const room = maxBytes - Buffer.byteLength(layout);
  const shortFirst = trackedFiles.toSorted((a, b) => a.length - b.length);
  const files = CORE_FILES.flatMap((kind) => shortFirst.filter((path) => kind.test(path)).slice(0, MAX_FILES_OF_A_KIND))
    .flatMap((path) => readCoreFile(root, path))
    .slice(0, Math.floor(room / MIN_BYTES_FOR_A_FILE));
  const parts = files.map((text) => ({ size: Buffer.byteLength(text), fit: (bytes: number) => clip(text, bytes) }));
  return layout + shareOut(room, parts).join("");
}

/** Every path if they fit; otherwise folders with their file counts, as deep as fits. */
function describeLayout(paths: readonly string[], maxBytes: number): string {
  let layout = "";
  for (const depth of [Infinity, 3, 2, 1]) {
    const groups = Map.groupBy(paths, (path) => {
      const parts = path.split("/");
      return parts.length > depth ? `${parts.slice(0, depth).join("/")}/` : path;
    });
    const lines = [...groups].map(([name, { length }]) => oneLine(name.endsWith("/") ? `${name} (${length})` : name));
    layout = `--- ${paths.length} tracked files\n${lines.join("\n")}`;
    if (Buffer.byteLength(layout) <= maxBytes) break;
  }
  return layout;
}

function readCoreFile(root: string, path: string): string[] {
  try {
    const file = join(realpathSync(root), path);
    // A tracked link may point at any file of the user's.
    return realpathSync(file) === file ? [`\n\n--- ${oneLine(path)}\n${readTextFile(file).trimEnd()}`] : [];
  } catch {
    // Deleted, binary or huge: the tour does without it.
    return [];
  }
}
