const LONGEST_SUBJECT = 72;

/** Text from a model, a log or a stranger, with nothing in it that a terminal would obey. Tabs and line breaks stay. */
export function plain(text: string): string {
  return Bun.stripANSI(text.replace(/\r\n?/g, "\n")).replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** `plain`, on one line of at most `length` characters. */
export function oneLine(text: string, length: number = Number.POSITIVE_INFINITY): string {
  // Only the start is cleaned, since the text may be huge.
  const start = plain(text.trimStart().slice(0, 8 * length));
  return shorten(start.replace(/\s+/g, " ").trim(), length);
}

/** `1 turn`, `2 turns`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** At most `length` UTF-16 units, with an ellipsis if anything was cut. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** At most `maxBytes` of UTF-8, with an ellipsis if anything was cut. */
export function clip(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const room = maxBytes - Buffer.byteLength("…");
  if (room < 0) return "";
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(room));
  return `${text.slice(0, read)}…`;
}

/** The parts that there are, with blank lines between them. */
export function paragraphs(...parts: (string | undefined | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** Names for a sentence, which stays short however many there are. */
export function listOf(names: string[], most = 10): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** A task's first line, cut to the length of a commit's subject. */
export function subjectOf(task: string): string {
  const [firstLine = ""] = task.replace(/^\s*(#+\s+)?/, "").split("\n");
  if (firstLine.length <= LONGEST_SUBJECT) return firstLine;
  return `${firstLine.slice(0, LONGEST_SUBJECT - 3).replace(/\s+\S*$|[\uD800-\uDBFF]$/, "")}...`;
}

/** Fits parts into `room`, smallest first, so that what each leaves of its share goes to the larger ones. */
export function shareOut(
  room: number,
  parts: { size: number; fit(share: number): string }[],
  measure: (text: string) => number = Buffer.byteLength,
): string[] {
  const texts = parts.map(() => "");
  let left = room;
  for (const [done, [index, part]] of [...parts.entries()].sort(([, a], [, b]) => a.size - b.size).entries()) {
    const text = part.fit(Math.max(0, Math.floor(left / (parts.length - done))));
    texts[index] = text;
    left -= measure(text);
  }
  return texts;
}

/** JSON that is the same for equal values, whatever the order of their keys. */
export function sortedJson(value: unknown): string {
  return JSON.stringify(value, (_key, part) => {
    if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}
