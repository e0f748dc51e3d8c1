import { join, resolve } from "node:path";
import { unownedPaths } from "../config/ownership.ts";
import type { Settings } from "../config/setting-table.ts";
import type { Answer, ToolInput } from "../pi/protocol.ts";
import { pathInside, statOf } from "../worktree/paths.ts";
import { whyUncommittable } from "../worktree/work.ts";
import { refuseGitCommand } from "./git-rules.ts";

export interface Bounds {
  /** The primary checkout. */
  root: string;
  worktree: string;
  /** Where pi saves long output for the worker to read. */
  temp: string;
  settings: Settings;
}

/** Whether a call to one of pi's own tools may run. A path is replaced by the very one that was judged. */
export async function guardCall(tool: string, input: ToolInput, bounds: Bounds): Promise<Answer<"call">> {
  if (tool === "bash") return guardCommand(String(input.command), Number(input.timeout), bounds);
  if (["read", "edit", "write"].includes(tool)) return guardPath(String(input.path), tool !== "read", bounds);
  return { replace: {} };
}

/** Why a path may not be written, if so. */
export async function refuseWrite(worktree: string, inside: string, own: string[]): Promise<string | undefined> {
  if (inside.toLowerCase().split("/").includes(".git")) return "git's own files are not yours to change.";
  if (unownedPaths(own, [inside]).length > 0)
    return `${inside} is not yours to change. You may change only: ${own.join(", ")}.`;
  const why = await whyUncommittable(worktree, inside);
  if (why) return `${why}, so a change to it would be lost. Use another path, or $TMPDIR for scratch files.`;
  // Package managers link installed files to a store that every checkout shares.
  const stats = statOf(join(worktree, inside));
  return stats?.isFile() && stats.nlink > 1
    ? `${inside} is shared with other checkouts. Change only source files.`
    : undefined;
}

function guardCommand(command: string, askedSeconds: number, { root, worktree, settings }: Bounds): Answer<"call"> {
  const refusal = settings.guard === "off" ? undefined : refuseGitCommand(command);
  if (refusal) return { refusal };
  const namesPrimary = new RegExp(`(?<![\\w./-])${RegExp.escape(root)}(?![\\w.-])`);
  if (namesPrimary.test(command.replaceAll(worktree, ""))) {
    return {
      refusal: `${root} is someone else's checkout. Yours is the current folder, ${worktree}: use relative paths.`,
    };
  }
  const mostSeconds = settings.toolTimeout / 1000;
  return { replace: { timeout: askedSeconds > 0 ? Math.min(askedSeconds, mostSeconds) : mostSeconds } };
}

async function guardPath(
  given: string,
  writes: boolean,
  { root, worktree, temp, settings }: Bounds,
): Promise<Answer<"call">> {
  // pi would expand these, to places that are never ours.
  const inside = /^(~(\/|$)|file:)/.test(given) ? undefined : pathInside(worktree, given);
  if (inside !== undefined) {
    const refusal = writes ? await refuseWrite(worktree, inside, settings.own) : undefined;
    return refusal
      ? { refusal }
      : { replace: { path: /^(\w|\.\w)/.test(inside) && !inside.includes(":") ? inside : `./${inside}` } };
  }
  const absolute = resolve(worktree, given);
  if (pathInside(temp, absolute) !== undefined) return { replace: { path: absolute } };
  const inPrimary = pathInside(root, absolute);
  const advice = inPrimary
    ? `Use ${inPrimary}, which is ${join(worktree, inPrimary)}.`
    : "Use a relative path inside it.";
  return { refusal: `${given} is outside your worktree. ${advice}` };
}
