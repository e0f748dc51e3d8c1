import { trackedFiles } from "../git/commits.ts";
import { gitList, tryGit } from "../git/git.ts";
import type { HostTool } from "../pi/tool.ts";

const MOST_LINES = 100;
const LONGEST_LINE = 240;

const PATH = { type: "string", description: "Folder or file; all of the project if left out" };

/** grep, find and ls for workers with no shell. pi's own would download rg and fd; git is here already, and stays inside the tree. */
export function searchTools(worktree: string): HostTool[] {
  const pathOf = (input: Record<string, unknown>): string => String(input.path || ".");
  const filesBelow = (input: Record<string, unknown>): Promise<string[]> => trackedFiles(worktree, pathOf(input));
  const withPattern = (description: string): Record<string, unknown> => ({
    type: "object",
    properties: { pattern: { type: "string", description }, path: PATH },
    required: ["pattern"],
  });
  return [
    {
      name: "grep",
      description: "Find lines that match, in any letter case.",
      parameters: withPattern("Extended regular expression"),
      async run(input, signal) {
        const search = [
          "grep",
          "-n",
          "-I",
          "-i",
          "-E",
          "--max-count=20",
          "-e",
          String(input.pattern),
          "--",
          pathOf(input),
        ];
        const { exit, stdout, stderr } = await tryGit(worktree, search, { signal });
        if (exit !== 0 && stderr) throw new Error(stderr);
        return listing(stdout.split("\n").filter(Boolean));
      },
    },
    {
      name: "find",
      description: "Find files by name.",
      parameters: withPattern("Glob, such as *.ts"),
      async run(input) {
        const glob = new Bun.Glob(`**/${String(input.pattern).replace(/^\.\//, "")}`);
        return listing((await filesBelow(input)).filter((path) => glob.match(path)));
      },
    },
    {
      name: "ls",
      description: "List a folder.",
      parameters: { type: "object", properties: { path: PATH } },
      async run(input) {
        const folder = `${pathOf(input).replace(/\/$/, "")}/`;
        const entries = await gitList(worktree, ["ls-tree", "-z", "HEAD", "--", folder]);
        return listing(
          entries.map((entry) => entry.slice(entry.indexOf("\t") + 1) + (entry.startsWith("04") ? "/" : "")),
        );
      },
    },
  ];
}

function listing(lines: string[]): string {
  const shown = lines.slice(0, MOST_LINES).map((line) => line.slice(0, LONGEST_LINE));
  if (lines.length > MOST_LINES) shown.push(`...and ${lines.length - MOST_LINES} more. Narrow the search.`);
  return shown.join("\n") || "Nothing found.";
}
