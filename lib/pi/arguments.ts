import type { Settings } from "../config/setting-table.ts";
import { commandsIn, parseShell, wordsOf } from "../process/shell-syntax.ts";

const SLIM = [
  "--no-extensions",
  "--no-skills",
  "--no-prompt-templates",
  "--no-themes",
  "--no-context-files",
  "--no-approve",
];

export interface Session {
  folder: string;
  /** Some providers route their cache by it, so workers with one system prompt share one id. */
  id: string;
  /** A session file to go on from. */
  forkOf?: string;
}

export interface PiArguments {
  words: string[];
  /** No extension and no flag of the user's is among them. */
  isSlim: boolean;
}

/** `excludedTools` rather than a list of allowed ones, which would hide the tools of the user's extensions. */
export function piArguments(
  settings: Settings,
  models: string[],
  excludedTools: string[],
  session?: Session,
): PiArguments {
  const extensions = [
    ...(settings.guard && settings.guard !== "off" ? [settings.guard] : []),
    ...(models.some((model) => model.startsWith("llama.cpp/")) ? ["builtin:llama.cpp"] : []),
    ...settings.extensions,
  ];
  const words = [
    "--mode",
    "rpc",
    ...SLIM,
    ...extensions.flatMap((path) => ["--extension", path]),
    ...(excludedTools.length > 0 ? ["--exclude-tools", excludedTools.join(",")] : []),
    ...(session ? ["--session-dir", session.folder, "--session-id", session.id] : ["--no-session"]),
    ...(session?.forkOf ? ["--fork", session.forkOf] : []),
    ...extraArguments(settings),
  ];
  return { words, isSlim: extensions.length === 0 && !settings.piArgs };
}

export function extraArguments({ piArgs }: Settings): string[] {
  if (!piArgs) return [];
  return commandsIn(parseShell(`pi ${piArgs}`))
    .flatMap(wordsOf)
    .slice(1)
    .map(({ value }) => value);
}
