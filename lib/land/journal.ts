import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { branchTip, currentBranch, isAncestor } from "../git/refs.ts";
import { acquireLock, type Lock } from "../process/lock.ts";
import { type Mark, newMark } from "../process/marks.ts";
import { listProcesses } from "../process/process-table.ts";
import { readRecord, writeRecord } from "../store/files.ts";
import { repositoryLockPath, type Workspace } from "../store/workspace.ts";
import { rollBackFiles, rollBackIndex } from "./roll-back.ts";

/** A change to the user's branch or files, written down before git is asked to make it. */
export interface Move {
  kind: "land" | "undo" | "apply";
  branch: string;
  from: string;
  to: string;
  checkout?: string;
  units: string[];
  /** The `PI_WORK` of the units. */
  work: string;
  /** Carried by the git command, which outlives us if we are killed. */
  mark: Mark;
}

const POLL_MS = 20;

export function landingLockPath(workspace: Workspace): string {
  return repositoryLockPath(workspace, "land");
}

/** Takes the landing lock, and finishes what its last holder left. */
export async function lockLanding(workspace: Workspace, signal: AbortSignal): Promise<Lock> {
  const lock = await acquireLock(landingLockPath(workspace), signal);
  await recoverJournal(workspace, signal).catch((error) => {
    lock.release();
    throw error;
  });
  return lock;
}

export function openJournal(workspace: Workspace, planned: Omit<Move, "mark" | "work">): Move {
  const move = { ...planned, work: workspace.work, mark: newMark() };
  writeRecord(journalPath(workspace), move);
  return move;
}

/** Leaves the move whole or not made at all, and says which. If it cannot, the journal stays for the next holder. */
export async function closeJournal(workspace: Workspace, move: Move, succeeded: boolean): Promise<boolean> {
  const isMade = succeeded || (await settleDoubt(workspace, move));
  if (isMade && move.kind === "undo") rmSync(lastLandingPath(workspace), { force: true });
  if (isMade && move.kind === "land") renameSync(journalPath(workspace), lastLandingPath(workspace));
  else rmSync(journalPath(workspace));
  return isMade;
}

/** The caller has just taken the landing lock. */
export async function recoverJournal(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const move = readRecord<Move>(journalPath(workspace));
  if (!move) return;
  while (listProcesses("environ").some(({ words }) => words.includes(`${move.mark}=1`))) {
    signal.throwIfAborted();
    await sleep(POLL_MS);
  }
  // Applied files are the user's by now, and no ref tells whether all of them arrived.
  await closeJournal(workspace, move, move.kind === "apply");
}

export function lastLanding(workspace: Workspace): Move | undefined {
  return readRecord<Move>(lastLandingPath(workspace));
}

async function settleDoubt(workspace: Workspace, move: Move): Promise<boolean> {
  const { kind, branch, from, to, checkout } = move;
  if (kind === "apply" && checkout) {
    await rollBackFiles(checkout, move);
    return false;
  }
  const tip = await branchTip(workspace.root, branch);
  if (tip !== from) return tip === to || (kind === "land" && !!tip && (await isAncestor(workspace.root, to, tip)));
  if (checkout && (await currentBranch(checkout)) === branch) {
    await rollBackFiles(checkout, move);
    await rollBackIndex(checkout, move);
  }
  return false;
}

function journalPath({ home }: Workspace): string {
  return join(home, "landing", "journal.json");
}

function lastLandingPath({ home }: Workspace): string {
  return join(home, "landing", "last.json");
}
