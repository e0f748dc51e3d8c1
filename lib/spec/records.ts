import { oneLine } from "../text.ts";
import type { TaskFile } from "./task-file.ts";

export interface GateRecord {
  at?: string;
  name: string;
  /** Such as `PASS` or `FAIL: 2 tests`. */
  result: string;
}

const GATE =
  /^\s*[-*+] +(?:\[?(?<at>\d{4}-\d\d-\d\d[T ][\d:.+Z-]+)\]?:? +(?:[-—] +)?)?(?<name>[^:\s][^:]*): +(?<result>.+)/;

export function recordGate(task: TaskFile, name: string, result: string, at = new Date()): void {
  task.appendToSection("gates", oneLine(`- ${at.toISOString()} ${name}: ${result}`));
}

/** Oldest first. Other lines of the section are people's notes. */
export function readGates(task: TaskFile): GateRecord[] {
  return (task.section("gates") ?? "").split("\n").flatMap((line) => {
    const { at, name, result } = GATE.exec(line)?.groups ?? {};
    return name && result ? { at, name: name.toLowerCase(), result: result.trim() } : [];
  });
}

export function recordTiming(task: TaskFile, phase: string, milliseconds: number): void {
  task.appendToSection("phase timings", oneLine(`- ${phase}: ${(milliseconds / 1000).toFixed(1)} s`));
}

export function recordLoopEvent(task: TaskFile, event: string, at = new Date()): void {
  task.appendToSection("loop events", oneLine(`- ${at.toISOString()} ${event}`));
}
