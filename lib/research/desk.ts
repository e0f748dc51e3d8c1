import { type Consultation, consult } from "../driver/consult.ts";
import { showFiles } from "../driver/shown-files.ts";
import { trackedFiles } from "../git/commits.ts";
import type { WorkerReport } from "../store/result.ts";
import type { Run } from "../store/run.ts";
import { type Lease, leaseWorktree } from "../worktree/pool.ts";
import type { Site } from "../worktree/sandbox.ts";
import { tourRepository } from "./tour.ts";

/** A throwaway worktree at one commit, where fresh read-only workers are consulted. */
export class Desk implements AsyncDisposable {
  #tour?: Promise<string>;

  private constructor(
    private readonly site: Site,
    readonly commit: string,
    private readonly run: Run,
    private readonly lease: Lease,
  ) {}

  static async open(site: Site, run: Run, commit: string): Promise<Desk> {
    return new Desk(site, commit, run, await leaseWorktree(site.workspace, commit));
  }

  get path(): string {
    return this.lease.path;
  }

  /** The project's layout and core files, read once for all workers. */
  tour(): Promise<string> {
    this.#tour ??= trackedFiles(this.path).then((files) => tourRepository(this.path, files));
    return this.#tour;
  }

  /** The tracked files that `text` names, and those of `--read`. */
  filesNamedIn(text: string): Promise<string> {
    const { workspace, settings } = this.site;
    return showFiles({ root: workspace.root, worktree: this.path, prompt: text, read: settings.read, own: [] });
  }

  async consult(question: Consultation): Promise<WorkerReport & { text: string }> {
    const report = await consult(this.site, this.run, this.path, question);
    // Some servers leave a model's thinking in its reply.
    return { ...report, text: (report.brief || report.summary).replace(/^\s*<think>.*?<\/think>/s, "").trim() };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.lease[Symbol.asyncDispose]();
  }
}
