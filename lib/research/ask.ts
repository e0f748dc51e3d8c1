import { rmSync } from "node:fs";
import { join } from "node:path";
import { withRun } from "../driver/run-unit.ts";
import { findStartPoint } from "../driver/start-point.ts";
import { acquireLock } from "../process/lock.ts";
import { cacheFolder } from "../store/cache.ts";
import type { Conclusion, RunResult } from "../store/result.ts";
import type { Run } from "../store/run.ts";
import { unitLockPath } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { paragraphs } from "../text.ts";
import { requireCommit, snapshotCheckout } from "../worktree/checkout-range.ts";
import { Desk } from "./desk.ts";
import { gatherMaterial, presentMaterial, type Query } from "./material.ts";

export interface Inquiry extends Query {
  /** The revision to read, instead of the checkout as it stands. */
  revision?: string;
}

const NAME = "ask";
const BE_BRIEF = "Answer in a few lines, with exact names. If the answer is not there, say so; do not guess.";

/** Answers from a throwaway worker. The answer is `report.brief`, and nothing of the run is kept. */
export async function ask(workspace: Workspace, inquiry: Inquiry, signal: AbortSignal): Promise<RunResult> {
  // Among the caches, no command lists the run, and what a kill leaves is pruned.
  const apart = { ...workspace, work: join(cacheFolder(workspace, "runs"), crypto.randomUUID()) };
  try {
    const lock = await acquireLock(unitLockPath(apart, NAME));
    return await withRun(apart, NAME, lock, { signal }, (run) => answer(workspace, run, inquiry));
  } finally {
    rmSync(apart.work, { recursive: true, force: true });
  }
}

async function answer(workspace: Workspace, run: Run, inquiry: Inquiry): Promise<Conclusion> {
  const { question, settings } = inquiry;
  const material = await gatherMaterial(inquiry, run.signal);
  const isAboutRepository = material.length === 0;
  const site = { workspace, settings, signal: run.signal, marks: [run.mark] };
  await using desk = await Desk.open(site, run, await commitToRead(workspace, inquiry, isAboutRepository));

  const [role, shown] = isAboutRepository
    ? (["reader", paragraphs(await desk.tour(), await desk.filesNamedIn(question))] as const)
    : (["thinker", presentMaterial(material)] as const);
  const citing = isAboutRepository ? "Say which file and line shows it." : "Name the URL or version that you rely on.";
  const prompt = paragraphs(shown, `Question: ${question}`, `${BE_BRIEF} ${citing}`);
  const { text, ...report } = await desk.consult({ role, prompt });
  const outcome = report.status === "blocked" ? "BLOCKED" : "SETTLED-UNVERIFIED";
  return { outcome, summary: report.summary, report: { ...report, brief: text } };
}

/** A question about the repository is about the files as the user sees them, committed or not. */
async function commitToRead(workspace: Workspace, { cwd, revision }: Inquiry, withEdits: boolean): Promise<string> {
  if (revision) return (await findStartPoint(workspace, revision)).baseCommit;
  return withEdits ? snapshotCheckout(cwd) : requireCommit(cwd, "HEAD");
}
