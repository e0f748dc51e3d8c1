import { quote } from "../config/problems.ts";
import { UserError } from "../errors.ts";

export const PHASES = ["refine", "research", "grill", "compose", "critique", "done"] as const;
export type Phase = (typeof PHASES)[number];
export type TaskFileState = "pending" | "in_progress" | "completed" | "failed" | "cancelled";

export type SectionName =
  | "raw prompt"
  | "refined prompt"
  | "verified tooling"
  | "research"
  | "grill Q&A"
  | "spec"
  | "phase timings"
  | "handoff"
  | "gates"
  | "loop events"
  | "feature prompt"
  | "clarifications"
  | "tasks"
  | "coverage"
  | (string & {});

/** Front matter to change. Undefined removes a key. */
export type Fields = { state?: TaskFileState; phase?: Phase; [key: string]: string | undefined };

interface Section {
  name: string;
  /** As in the file, heading included. */
  text: string;
}

export const FORMAT_VERSION = 1;
const REQUIRED_FIELDS = ["id", "state", "phase", "created_at"];
const AFTER_FEATURE_PROMPT = ["clarifications", "tasks", "coverage"];

/** The text of a TASK_NNNN.md or TASK_AUTO_NNNN.md. Whatever is not changed is written back as it was. */
export class TaskFile {
  /** Names the file in errors. */
  readonly source: string;
  readonly #frontMatter: string[];
  readonly #preamble: string;
  readonly #sections: Section[];

  /** Lines must end in LF, as `readTextFile` gives them. */
  constructor(text: string, source: string) {
    this.source = source;
    const lines = text.trimStart().split("\n");
    const end = lines.findIndex((line, index) => index > 0 && line.trim() === "---");
    if (lines[0]?.trim() !== "---" || end === -1) {
      throw new UserError(
        `${source} has no front matter.`,
        'Start it with "key: value" lines between two "---" lines.',
      );
    }
    this.#frontMatter = lines.slice(1, end);
    this.#checkFields();

    const parts = lines
      .slice(end + 1)
      .join("\n")
      .split(/(?<=\n)(?=## )/);
    this.#preamble = parts[0]?.startsWith("## ") ? "" : (parts.shift() ?? "");
    const sections = parts.map((part) => ({ name: part.split("\n", 1).join("").slice(3).trim(), text: part }));
    this.#sections = this.isAuto ? rejoinFeaturePrompt(sections) : sections;
  }

  get id(): string {
    return this.field("id")?.toUpperCase() ?? "";
  }

  get isAuto(): boolean {
    return this.id.startsWith("TASK_AUTO_");
  }

  /** Usually a `TaskFileState`; the format allows any word. */
  get state(): string {
    return this.field("state")?.toLowerCase() ?? "";
  }

  get phase(): Phase {
    return this.field("phase")?.toLowerCase() as Phase;
  }

  field(key: string): string | undefined {
    const line = this.#frontMatter[this.#findField(key)];
    return line?.slice(line.indexOf(":") + 1).trim();
  }

  /** Values are folded onto one line. */
  set(fields: Fields): void {
    for (const [key, value] of Object.entries(fields)) {
      const index = this.#findField(key);
      const lines = value === undefined ? [] : [`${key}: ${value.replace(/[\s\p{Cc}]+/gu, " ").trim()}`];
      this.#frontMatter.splice(index === -1 ? Infinity : index, 1, ...lines);
    }
  }

  /** A section's body, without the blank lines around it. */
  section(name: SectionName): string | undefined {
    const section = this.#findSection((other) => other === name) ?? this.#findSection((other) => isAlike(other, name));
    return section && trimBlankLines(section.text.replace(/^[^\n]*/, "")).replace(/^ (?= *## )/gm, "");
  }

  /** A body line that would start a section is indented by a space, which neither Markdown nor a shell minds. */
  setSection(name: SectionName, body: string): void {
    const escaped = trimBlankLines(body.replaceAll("\0", "").replace(/\r\n?/g, "\n")).replace(/^(?= *## )/gm, " ");
    const text = escaped ? `## ${name}\n\n${escaped}\n\n` : `## ${name}\n\n`;
    // Only an exact name is replaced: "## Research" may be a heading in someone's prompt.
    const section = this.#findSection((other) => other === name);
    const last = this.#sections.at(-1);
    if (last && !last.text.endsWith("\n\n")) last.text += last.text.endsWith("\n") ? "\n" : "\n\n";
    if (section) section.text = text;
    else this.#sections.push({ name, text });
  }

  appendToSection(name: SectionName, lines: string): void {
    const body = this.section(name);
    this.setSection(name, body ? `${body}\n${lines}` : lines);
  }

  toString(): string {
    const preamble = this.#preamble.replace(/[^\n]$/, "$&\n");
    const body = preamble + this.#sections.map(({ text }) => text).join("");
    return `---\n${this.#frontMatter.join("\n")}\n---\n${body}`.replace(/\n\n$/, "\n");
  }

  #findField(key: string): number {
    const hasKey = (line: string): boolean => line.includes(":") && isAlike(line.split(":", 1).join("").trim(), key);
    const index = this.#frontMatter.findIndex(hasKey);
    if (index === this.#frontMatter.findLastIndex(hasKey)) return index;
    throw new UserError(`${this.source} sets ${key} more than once.`, "Keep only one.");
  }

  #findSection(hasName: (name: string) => boolean): Section | undefined {
    const [section, twin] = this.#sections.filter(({ name }) => hasName(name));
    if (!twin) return section;
    throw new UserError(`${this.source} has more than one section ${quote(twin.name)}.`, "Rename or remove one.");
  }

  #checkFields(): void {
    const missing = REQUIRED_FIELDS.find((key) => !this.field(key));
    if (missing) throw new UserError(`${this.source} has no ${missing}.`, `Add "${missing}: ..." to its front matter.`);
    if (!PHASES.includes(this.phase)) {
      throw new UserError(`${this.source} has the unknown phase ${quote(this.phase)}.`, `Use ${PHASES.join(", ")}.`);
    }
    if (Number(this.field("gaffer_format")) > FORMAT_VERSION) {
      throw new UserError(`${this.source} was written by a newer gaffer.`, "Upgrade gaffer.");
    }
  }
}

/** pi-task leaves a feature prompt's own headings unescaped. The prompt runs up to the first of the real sections. */
function rejoinFeaturePrompt(sections: Section[]): Section[] {
  const start = sections.findIndex(({ name }) => isAlike(name, "feature prompt"));
  const followers = AFTER_FEATURE_PROMPT.map((follower) => {
    const exact = sections.findLastIndex(({ name }) => name === follower);
    // Coverage is optional and comes last, so an inexact "## Coverage" is the prompt's own.
    if (exact !== -1 || follower === "coverage") return exact;
    return sections.findLastIndex(({ name }) => isAlike(name, follower));
  });
  const end = Math.min(sections.length, ...followers.filter((index) => index > start));
  if (start === -1) return sections;
  const text = sections.slice(start, end).reduce((joined, section) => joined + section.text, "");
  return sections.toSpliced(start, end - start, { name: "feature prompt", text });
}

function isAlike(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** Unlike `trim`, keeps the first line's indentation. */
function trimBlankLines(text: string): string {
  const firstCharacter = text.length - text.trimStart().length;
  return text.slice(text.lastIndexOf("\n", firstCharacter) + 1).trimEnd();
}
