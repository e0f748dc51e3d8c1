import type { Settings } from "../config/setting-table.ts";
import { firstError, UserError } from "../errors.ts";
import type { GateVerdict } from "../gate/run/verdict.ts";
import { listOf } from "../text.ts";

export interface LandOptions {
  signal: AbortSignal;
  /** The caller holds the locks of the units that it names. */
  holdsLocks?: boolean;
  /** Settings given as flags. Checks among them are added to the units' own. */
  overrides?: Partial<Settings>;
  extraChecks?: { verify?: string[]; mustPass?: string[] };
  /** Waive the own checks of units that are not VERIFIED. */
  unverified?: boolean;
  dryRun?: boolean;
  /** Change the working tree, and make no commit. */
  uncommitted?: boolean;
  /** One commit for all the units. */
  squash?: boolean;
  allOrNothing?: boolean;
  subject?: string;
  body?: string;
  onActivity?(activity: "checks" | "waiting" | "landing"): void;
}

export interface AcceptedLanding {
  unit: string;
  status: "landed" | "already-landed" | "would-land" | "applied" | "empty";
  commit?: string;
  /** What went wrong or was set aside while tidying up. The landing stands. */
  warning?: string;
}

export interface RefusedLanding {
  unit: string;
  status: "refused" | "conflict" | "failed";
  reason: string;
  hint: string;
  exitCode: number;
  conflicts?: string[];
  gate?: GateVerdict;
}

export type Landing = AcceptedLanding | RefusedLanding;

const CHECK_FAILED = 4;

export function isRefusal(landing: Landing): landing is RefusedLanding {
  return "reason" in landing;
}

export function refusal(unit: string, reason: string, hint: string): RefusedLanding {
  return { unit, status: "refused", reason, hint, exitCode: 1 };
}

/** A problem that the user can fix keeps a unit from landing. Any other error is thrown on. */
export function refusalFor(unit: string, thrown: unknown): RefusedLanding {
  const error = firstError(thrown);
  if (error instanceof UserError) return refusal(unit, error.message, error.hint);
  if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
  return refusal(unit, "The disk is full.", "Make room, perhaps with gaffer clean, then land again.");
}

export function conflictIn(unit: string, conflicts: string[], withWhat: string): RefusedLanding {
  const reason = `It conflicts with ${withWhat} in ${listOf(conflicts)}.`;
  return { ...refusal(unit, reason, `gaffer continue ${unit} --rebase`), status: "conflict", conflicts };
}

export function checkFailure(unit: string, gate: GateVerdict, onWhat: string): RefusedLanding {
  const how = gate.verdict === "fail" ? "fail" : "are inconclusive";
  const reason = `The checks ${how} on top of ${onWhat}. ${gate.reason}`;
  const hint = (gate.verdict === "inconclusive" && gate.remedy) || `gaffer continue ${unit} --rebase`;
  return { unit, status: "failed", reason, hint, exitCode: CHECK_FAILED, gate };
}
