import { formatDuration } from "../config/setting-kinds.ts";
import { SETTINGS, type Setting } from "../config/setting-table.ts";
import { paragraphs } from "../text.ts";
import type { Command } from "./command.ts";
import { table } from "./output.ts";
import { VERBS } from "./verbs.ts";

export function renderHelp({ name, usage, details, example, flags, settings = [] }: Command): string {
  const own = Object.entries(flags).map(([flag, { short, placeholder, repeatable, help }]) => [
    [short && `-${short},`, `--${flag}`, placeholder].filter(Boolean).join(" "),
    repeatable ? `${help} (repeatable)` : help,
  ]);
  const shared = settings.map((key) => {
    const setting: Setting = SETTINGS[key];
    const notes = [setting.kind.flagType === "list" && "repeatable", describeDefault(setting), setting.variable];
    const given = notes.filter(Boolean).join("; ");
    return [
      `--${setting.flag} ${setting.placeholder ?? ""}`.trim(),
      given ? `${setting.help} (${given})` : setting.help,
    ];
  });
  return paragraphs(
    `${VERBS[name]}.`,
    `Usage: gaffer ${name} ${usage}`.trim(),
    details,
    own.length > 0 && `Flags:\n${table(own, "  ")}`,
    shared.length > 0 && `Settings, which gaffer.toml may also hold:\n${table(shared, "  ")}`,
    `Example:\n  ${example}`,
  );
}

export function describeDefault({ fallback, placeholder }: Setting): string | undefined {
  if (typeof fallback === "number") return `default ${placeholder === "TIME" ? formatDuration(fallback) : fallback}`;
  return typeof fallback === "string" ? `default ${fallback}` : undefined;
}
