import { findStartPoint, type StartPoint } from "../../driver/start-point.ts";
import { UserError } from "../../errors.ts";
import { applyChange, changedFiles, commitTree, touchedPaths } from "../../git/commits.ts";
import { currentBranch, findCommit } from "../../git/refs.ts";
import type { Workspace } from "../../store/workspace.ts";
import { snapshotCheckout } from "../../worktree/checkout-range.ts";
import type { Job, Task } from "../types.ts";
import type { Ledger } from "./ledger.ts";

export type CommitRange = Record<"from" | "to", string>;

/** A writer's change does not apply on top of those of writers that ran beside it. */
export class Collision extends UserError {
  constructor(
    readonly writer: string,
    readonly rivals: string[],
    paths: string[],
    /** Whether the writer can be put after its rivals. */
    readonly isRepairable: boolean,
  ) {
    super(
      `The work of ${writer} conflicts with that of ${rivals.join(", ") || "others"} in ${paths.join(", ")}.`,
      "Put one after the other in the job file, then resume the job.",
    );
  }
}

/** What `base` names, or else the job's checkout as it stands. */
export async function findJobStart(workspace: Workspace, job: Job, base?: string): Promise<StartPoint> {
  const { repository, config } = job;
  const branch = await currentBranch(repository);
  const head = await findCommit(repository, "HEAD");
  if (!head) throw new UserError(`${repository} has no commit.`, "Make a first commit.");
  const start = await findStartPoint(workspace, base || branch || head);
  const isTheCheckout = start.baseCommit === head && (!branch || branch === start.base);
  return config.includeUncommitted && isTheCheckout
    ? { ...start, baseCommit: await snapshotCheckout(repository) }
    : start;
}

/** The job's start with the work of all the task's writer ancestors. Throws a `Collision` if that does not merge. */
export async function startOf(ledger: Ledger, id: string): Promise<StartPoint> {
  const { start } = ledger.plan;
  const parents = [...start.parents, ...ledger.nearestWriters(id).map((writer) => ledger.unit(writer))];
  return { ...start, parents, baseCommit: await combineWork(ledger, ledger.graph.writerAncestors(id)) };
}

/** `writers` is in order, and holds the ancestors of each. */
export async function combineWork(ledger: Ledger, writers: Task[]): Promise<string> {
  const { workspace, plan, graph } = ledger;
  const pending = writers.map(({ id }) => id).filter((id) => !plan.inStart.includes(id));
  const last = pending.at(-1);
  if (!last) return plan.start.baseCommit;
  // Along a chain the last one's commit holds all the others' work already.
  const inLast = new Set(graph.ancestors(last).map(({ id }) => id));
  if (pending.every((id) => id === last || inLast.has(id))) return changeOf(ledger, last).to;

  let onto = plan.start.baseCommit;
  for (const [index, id] of pending.entries()) {
    const { tree, conflicts } = await applyChange(workspace.root, { ...changeOf(ledger, id), onto });
    if (conflicts.length > 0) throw await collision(ledger, id, pending.slice(0, index), conflicts);
    onto = await commitTree(workspace.root, tree, onto, `Work of ${ledger.unit(id)}`);
  }
  return onto;
}

/** Of a writer that has succeeded. */
export function changeOf(ledger: Ledger, id: string): CommitRange {
  const [from = "", to = ""] = ledger.record(id).change?.split("..") ?? [];
  return { from, to };
}

async function collision(ledger: Ledger, id: string, earlier: string[], conflicts: string[]): Promise<Collision> {
  const ancestors = new Set(ledger.graph.ancestors(id).map((task) => task.id));
  const concurrent = earlier.filter((other) => !ancestors.has(other));
  const rivals: string[] = [];
  for (const other of concurrent) {
    const { from, to } = changeOf(ledger, other);
    const paths = touchedPaths(await changedFiles(ledger.workspace.root, from, to));
    if (paths.some((path) => conflicts.includes(path))) rivals.push(other);
  }
  // A conflict between a file and a folder, or over a rename, may name a path that neither side touched.
  return new Collision(
    id,
    rivals.length > 0 ? rivals : concurrent,
    conflicts,
    concurrent.length > 0 && !ledger.hasLanded(id),
  );
}
