import { describeError } from "../errors.ts";
import type { Answer, Question } from "../pi/protocol.ts";
import type { HostTool, ToolSpec } from "../pi/tool.ts";
import type { WorkerReport } from "../store/result.ts";
import type { Run } from "../store/run.ts";
import type { Profile, Role } from "../store/units.ts";
import { snapshotTree } from "../worktree/work.ts";
import { FINISH, faultIn, finishSpec, toReport } from "./finish.ts";
import { type Bounds, guardCall } from "./guard.ts";
import { Leash } from "./leash.ts";
import { leakedFinish } from "./reply.ts";
import { searchTools } from "./search-tools.ts";

const SEARCH = ["grep", "find", "ls"];
const PI_TOOLS = ["read", "bash", "edit", "write"];
const ROLE_TOOLS: Record<Role, string[]> = {
  writer: PI_TOOLS,
  reader: ["read", ...SEARCH],
  reviewer: ["read", ...SEARCH],
  thinker: [],
};

export interface ToolboxOptions {
  run: Run;
  profile: Profile;
  bounds: Bounds;
  extraTools: HostTool[];
  /** The worktree's set-up, which goes on while the model thinks. */
  ready: Promise<void>;
}

/** Decides on each of a worker's tool calls, and runs the tools that live in the driver. */
export class Toolbox {
  readonly #hostTools: HostTool[];
  readonly #finish: ToolSpec | undefined;
  readonly #allowed: string[];
  #anyCallRan = false;
  /** Whether all calls worked in the latest reply that tried any. */
  #wentWell = false;
  /** The first tool that failed in this reply. */
  #failedTool?: string;
  #leash: Leash;
  #report?: WorkerReport;
  #tree?: Promise<string>;

  constructor(private readonly options: ToolboxOptions) {
    const { profile, bounds, extraTools } = options;
    const possible = [...ROLE_TOOLS[profile.role], ...(profile.role === "writer" && profile.tools ? SEARCH : [])];
    this.#allowed = possible.filter((name) => profile.tools?.includes(name) ?? true);
    this.#hostTools = [
      ...searchTools(bounds.worktree).filter(({ name }) => this.#allowed.includes(name)),
      ...extraTools,
    ];
    this.#finish = finishSpec(profile);
    this.#leash = new Leash(bounds.settings.maxTools);
  }

  get specs(): ToolSpec[] {
    return [...this.#hostTools, ...(this.#finish ? [this.#finish] : [])];
  }

  /** pi's own tools that this worker does not get. */
  get excluded(): string[] {
    return PI_TOOLS.filter((name) => !this.#allowed.includes(name));
  }

  /** Why the worker may make no more calls, if so. */
  get limitReached(): string | undefined {
    return this.#leash.reached;
  }

  /** A model that takes over starts with a clean record. */
  resetLeash(): void {
    this.#leash = new Leash(this.options.bounds.settings.maxTools);
  }

  /** Stands for the files as they are now. Called ahead, while the model thinks, it costs the next call nothing. */
  tree(): Promise<string> {
    const { profile, bounds, ready } = this.options;
    // A worker may leave files that git cannot read, and that is no reason to stop it.
    this.#tree ??= ready.then(() => (profile.role === "writer" ? snapshotTree(bounds.worktree) : "")).catch(() => "");
    return this.#tree;
  }

  toolEnded(tool: string, hasFailed: boolean): void {
    if (hasFailed) this.#failedTool ??= tool;
    if (![FINISH, "read", ...SEARCH].includes(tool)) this.#tree = undefined;
  }

  async judgeCall({ tool, input }: Question<"call">): Promise<Answer<"call">> {
    const { run, bounds, ready } = this.options;
    if (Bun.peek.status(ready) === "pending") run.setActivity("setup");
    await ready;
    if (tool === FINISH) return this.limitReached ? { refusal: this.limitReached } : { replace: {} };
    // Other extensions can switch tools back on.
    if (this.excluded.includes(tool)) return { refusal: `You cannot use ${tool}.` };

    const refusal = this.#leash.refuse(tool, input, await this.tree());
    const answer = refusal ? { refusal } : await guardCall(tool, input, bounds);
    if ("refusal" in answer) return answer;
    this.#leash.countCall();
    this.#anyCallRan = true;
    run.usage.tools++;
    run.saveProgress();
    return answer;
  }

  async runTool({ tool, input }: Question<"run">): Promise<Answer<"run">> {
    const { run, profile, bounds } = this.options;
    if (tool === FINISH && this.#finish) {
      const report = toReport(input, this.#finish);
      const failed = report.status === "blocked" ? undefined : this.#failedTool;
      const error = failed
        ? `You are not finished: your ${failed} call failed. Mend that first.`
        : faultIn(report, profile);
      if (!error) this.#report = report;
      return error
        ? { error }
        : { text: "Noted. If a later call in this reply fails, mend that and call finish again." };
    }
    try {
      const signal = AbortSignal.any([run.signal, AbortSignal.timeout(bounds.settings.toolTimeout)]);
      return { text: (await this.#hostTools.find(({ name }) => name === tool)?.run(input, signal)) ?? "" };
    } catch (error) {
      return { error: describeError(error) };
    }
  }

  /** The report in a call that was written as text, if that can stand: plain text would end a writer's work just as well. */
  excuseLeak(text: string): WorkerReport | undefined {
    const { profile } = this.options;
    const report = profile.role === "writer" && this.#wentWell ? leakedFinish(text) : undefined;
    if (report && !faultIn(report, profile)) return report;
    this.#wentWell = false;
    return undefined;
  }

  /** Returns the report, if the worker finished in this turn and all that it asked for with it was done. */
  endTurn({ results }: Question<"turn">): WorkerReport | undefined {
    // A command that failed may have been an edit too.
    const isDone = results.every(({ failed }) => !failed);
    const report = isDone || this.#report?.status === "blocked" ? this.#report : undefined;
    if (results.length > 0) {
      this.#wentWell = isDone;
      this.#leash.endTurn(this.#anyCallRan || report !== undefined);
    }
    this.#anyCallRan = false;
    this.#failedTool = undefined;
    this.#report = undefined;
    return report;
  }
}
