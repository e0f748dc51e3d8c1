import { git } from "../git/git.ts";
import { branchTip, isAncestor, setRef } from "../git/refs.ts";
import type { WorkerReport } from "../store/result.ts";
import type { Run } from "../store/run.ts";
import { saveUnit, type Unit } from "../store/units.ts";
import { subjectOf } from "../text.ts";
import { foreignFiles } from "../worktree/notes.ts";
import type { Site } from "../worktree/sandbox.ts";
import { setUpWorktree } from "../worktree/set-up.ts";
import { giveWorktree, headOf, salvageRef, takeWorktree, worktreeOf } from "../worktree/unit-worktree.ts";
import { commitWork } from "../worktree/work.ts";

/** A unit's worktree for the length of a run, and the commits that are made in it. */
export class Workbench {
  /** The set-up, which goes on while pi starts and the model thinks. */
  ready: Promise<void> = Promise.resolve();
  /** The latest commit of this run. */
  commit?: string;

  private constructor(
    private readonly site: Site,
    private readonly unit: Unit,
    readonly path: string,
    /** Where the branch stood when the run began. */
    readonly start: string,
  ) {}

  static async open(site: Site, run: Run, unit: Unit): Promise<Workbench> {
    const { workspace, signal } = site;
    const kept = worktreeOf(workspace, unit);
    const start = await headOf(workspace, unit);
    const bench = new Workbench(site, unit, kept ?? (await giveWorktree(workspace, unit, start, signal)), start);
    if (unit.profile.role !== "writer") return bench;

    if (kept) await bench.#takeOver(run);
    if (!foreignFiles(bench.path)) {
      // The work itself may be what breaks the set-up, as a conflict in a manifest does, and only the worker can mend that.
      const onFailure = start === unit.baseCommit ? undefined : (error: Error) => run.note(error.message);
      bench.ready = setUpWorktree(site, bench.path, onFailure);
      bench.ready.catch((error) => run.abort(error));
    }
    return bench;
  }

  /** Commits what the worker left, and moves the unit's branch there. */
  commitFinished(report?: WorkerReport): Promise<string> {
    return this.#commit(report?.commitMessage?.trim() || subjectOf(this.unit.task));
  }

  /** Keeps the first commit message for the landing: later ones tell of repairs. */
  async noteFirstMessage(): Promise<void> {
    const { site, unit, commit } = this;
    if (unit.message || !commit) return;
    const range = [commit, `^${unit.baseCommit}`, `^refs/heads/${unit.base}`];
    const log = ["rev-list", "--ignore-missing", "--reverse", "--no-commit-header", "--format=%B%x00", ...range];
    const messages = (await git(site.workspace.root, log)).split("\0").map((message) => message.trim());
    unit.message = messages.find((message) => message && message !== this.#unfinished);
    saveUnit(site.workspace, unit);
  }

  /** Leaves the work on the branch, and the worktree attached to it or given back. */
  async putAway({ isFinished }: { isFinished: boolean }): Promise<void> {
    const { site, unit, path } = this;
    await this.ready.catch(() => {});
    // No tool runs before the set-up ends, so a worktree that is not set up holds no work.
    const holdsWork = unit.profile.role === "writer" && foreignFiles(path) !== undefined;
    if (holdsWork && !isFinished) await this.#commit(this.#unfinished);
    if (!holdsWork || unit.profile.releaseWorktree) await takeWorktree(site.workspace, unit);
    else await git(path, ["symbolic-ref", "HEAD", `refs/heads/${unit.branch}`]);
  }

  async #commit(message: string): Promise<string> {
    this.commit = await commitWork(this.path, message, this.unit.branch);
    return this.commit;
  }

  async #takeOver(run: Run): Promise<void> {
    const { path, unit } = this;
    // Detached, the worker can commit without writing to any shared ref.
    await git(path, ["update-ref", "--no-deref", "HEAD", "HEAD"]);
    // A killed run leaves the branch free, and someone may have committed to it elsewhere.
    const tip = await branchTip(path, unit.branch);
    if (!tip || (await isAncestor(path, tip, "HEAD"))) return;
    await setRef(path, salvageRef(unit, tip), tip);
    run.warn(`${unit.branch} had commits that its worktree has not. They are kept at ${salvageRef(unit, tip)}.`);
  }

  get #unfinished(): string {
    return `Unfinished work on ${this.unit.name}`;
  }
}
