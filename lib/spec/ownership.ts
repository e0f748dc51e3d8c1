import { posix } from "node:path";
import { unownedPaths } from "../config/ownership.ts";
import type { Settings } from "../config/setting-table.ts";
import { findCheckEdits } from "../gate/steps/controls.ts";
import { traceReach } from "../gate/steps/reach.ts";
import type { ReadFile } from "../gate/steps/tree.ts";
import type { TaskSpec } from "./spec.ts";

const FILES_TO_CHANGE = /^\W*files to change\W*:(.*(?:\n[ \t]+[-*].*)*)/im;
const LOOKS_LIKE_A_CHECK = /test|spec|check|lint|verify/i;

/**
 * The gate fails an edit to a file that a check runs or is configured by. These are the ones that the spec means to be
 * edited all the same: those it lists, those that VERIFY runs and that do not exist yet, and a program in its GOAL.
 * A model wrote it, so it frees nothing that the user's own checks rely on, or that `--own` leaves out.
 */
export function filesFreedBy(spec: TaskSpec, check: string, settings: Settings, readBase: ReadFile): string[] {
  const isGuarded = (path: string, commands: string[]): boolean => {
    const readHead: ReadFile = (other) => (other === path ? "\0" : readBase(other));
    return findCheckEdits({ commands, changedPaths: [path], readBase, readHead, own: [] }).length > 0;
  };
  const run = traceReach([check], readBase).files;
  const candidates = new Set([
    ...pathsIn(FILES_TO_CHANGE.exec(spec.constraints)?.[1] ?? ""),
    ...[...run].filter((path) => readBase(path) === undefined),
    ...pathsIn(spec.goal).filter((path) => run.has(path) && !LOOKS_LIKE_A_CHECK.test(path)),
  ]);
  return [...candidates].filter(
    (path) =>
      unownedPaths(settings.own, [path]).length === 0 &&
      isGuarded(path, [check]) &&
      !isGuarded(path, [...settings.verify, ...settings.mustPass]),
  );
}

function pathsIn(text: string): string[] {
  return (text.match(/[\w.@/-]*\w/g) ?? []).map((word) => posix.normalize(word));
}
