import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../errors.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import { Pi, PiExit } from "../pi/client.ts";
import { forTheLog, type Message, type PiEvent } from "../pi/events.ts";
import { checkPiVersion, type PiCommand } from "../pi/program.ts";
import { type Answer, type Question, TOOLS_VARIABLE } from "../pi/protocol.ts";
import { quoteForShell } from "../process/shell-syntax.ts";
import { cooldownLeftMs, startCooldown } from "../store/cooldown.ts";
import { takeMessages } from "../store/inbox.ts";
import type { WorkerReport } from "../store/result.ts";
import { Ending, type Run } from "../store/run.ts";
import type { Unit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import { paragraphs } from "../text.ts";
import type { Sandbox } from "../worktree/sandbox.ts";
import { systemPrompt } from "./prompts.ts";
import { classifyError, classifyReply, type Reply } from "./reply.ts";
import type { Toolbox } from "./toolbox.ts";

/** How one prompt ended. */
export type Stop =
  | { kind: "finish"; report: WorkerReport }
  /** Out of tool calls or stuck; or out of money or turns, which also rules out a wrap-up. */
  | { kind: "leash" | "budget"; text: string }
  | { kind: "silence" | "hung-tool" }
  | Reply;

export interface ConversationOptions {
  workspace: Workspace;
  run: Run;
  unit: Unit;
  sandbox: Sandbox;
  toolbox: Toolbox;
  command: PiCommand;
}

/** pi ends a command at the tool timeout by itself; this is for tools that it cannot end. */
const TOOL_GRACE_MS = 5000;
const LONGEST_BACKOFF_MS = 30_000;

/** Sends prompts to one pi process and follows its events, under the clocks for the model and for tools. */
export class Conversation implements AsyncDisposable {
  readonly pi: Pi;
  /** Requests that have failed in a row, pi's own retries included. */
  failedRequests = 0;

  #stop?: PromiseWithResolvers<Stop>;
  #settled = Promise.withResolvers<void>();
  #lastReply?: Message;
  #withoutTools = false;
  #runningTools = 0;
  #isHeld = false;
  #hasPrompted = false;
  #clock?: Timer;

  constructor(private readonly options: ConversationOptions) {
    const { run, sandbox, toolbox, command } = options;
    this.#settled.resolve();
    run.signal.addEventListener("abort", () => {
      this.#stop?.reject(run.signal.reason);
      this.#settled.resolve();
    });
    this.pi = new Pi({
      command,
      cwd: sandbox.cwd,
      env: {
        ...inheritedEnvironment(),
        ...sandbox.ownVariables,
        [TOOLS_VARIABLE]: JSON.stringify(toolbox.specs),
      },
      signal: run.signal,
      answerer: {
        start: () => this.#start(),
        request: () => this.#beforeRequest(),
        call: (call) => this.#holdingClock(toolbox.judgeCall(call)),
        run: (call) => toolbox.runTool(call),
        turn: (turn) => this.#endTurn(turn),
      },
      onEvent: (event) => this.#follow(event),
      onNote: (text) => run.note(text),
      onFailure: (error) => void this.#explain(error).catch((reason) => run.abort(reason)),
    });
  }

  /** How long to wait after the failures so far. */
  get backoffMs(): number {
    return Math.min(LONGEST_BACKOFF_MS, 500 * 2 ** this.failedRequests);
  }

  /** Why no further request may be made, if so. */
  get overBudget(): string | undefined {
    const { maxCost, maxTurns } = this.options.unit.settings;
    const { cost, turns } = this.options.run.usage;
    if (maxCost && cost >= maxCost) return `Spent $${cost.toFixed(4)}, and the limit is $${maxCost}.`;
    return maxTurns && turns >= maxTurns ? `Reached the limit of ${maxTurns} turns.` : undefined;
  }

  async prompt(message: string, { withoutTools = false } = {}): Promise<Stop> {
    const { run, toolbox } = this.options;
    await this.idle();
    this.#hasPrompted = true;
    this.#withoutTools = withoutTools;
    this.#lastReply = undefined;
    this.#runningTools = 0;
    this.#settled = Promise.withResolvers();
    this.#stop = Promise.withResolvers();
    this.#windClock();
    void toolbox.tree();
    // A leading slash could be taken for an extension's command, which never settles.
    const accepted = this.pi.request({ type: "prompt", message: message.replace(/^\//, " /") });
    accepted.catch(this.#stop.reject);
    try {
      return await this.#stop.promise;
    } finally {
      this.#stop = undefined;
      clearTimeout(this.#clock);
      run.saveProgress();
    }
  }

  /** Waits until pi has wound down from the last prompt. */
  async idle(): Promise<void> {
    const { run, unit } = this.options;
    const hung = new Ending("STALLED", "pi did not stop when it was told to.");
    const timer = setTimeout(() => run.abort(hung), Math.max(unit.settings.idleTimeout, TOOL_GRACE_MS));
    await this.#settled.promise;
    clearTimeout(timer);
    run.signal.throwIfAborted();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.pi[Symbol.asyncDispose]();
  }

  /** Throws the reason that a failure gives the run. */
  async #explain(error: unknown): Promise<never> {
    if (!(error instanceof PiExit)) throw error;
    if (this.#hasPrompted) throw new Ending(`EXITED(${error.code})`, error.message);
    // pi that dies on its way up was started wrongly, or is too old for our flags.
    await checkPiVersion();
    throw new UserError(error.message, "Look into it with: gaffer doctor");
  }

  #follow(event: PiEvent): void {
    const { run, toolbox } = this.options;
    const kept = forTheLog(event);
    if (kept) run.record(kept);
    if (event.type === "agent_settled") {
      this.#settled.resolve();
      this.#stop?.resolve(classifyReply(this.#lastReply));
    } else if (event.type === "message_end" && event.message.role === "assistant") {
      this.#countReply(event.message);
    } else if (event.type === "tool_execution_start") {
      this.#runningTools++;
    } else if (event.type === "tool_execution_end") {
      this.#runningTools--;
      toolbox.toolEnded(event.toolName, event.isError);
    }
    // Output does not buy a tool more time.
    if (event.type !== "tool_execution_update") this.#windClock(event.type === "auto_retry_start" ? event.delayMs : 0);
  }

  #countReply(reply: Message): void {
    const { workspace, run, unit } = this.options;
    run.usage.tokens += reply.usage?.totalTokens ?? 0;
    run.usage.cost += reply.usage?.cost.total ?? 0;
    // What follows our own stop is only pi's note that it was aborted.
    if (!this.#stop) return;
    this.#lastReply = reply;
    if (reply.stopReason === "error" || reply.stopReason === "aborted") {
      this.failedRequests++;
      if (classifyError(reply.errorMessage ?? "") === "rate-limit")
        startCooldown(workspace, this.#provider, this.backoffMs);
    } else {
      this.failedRequests = 0;
      run.usage.turns++;
      if (run.usage.turns === 1 && run.usage.cost === 0 && unit.settings.maxCost && !unit.group) {
        run.warn(`pi has no price for ${run.usage.model}, so --max-cost cannot stop it.`);
      }
    }
  }

  #windClock(extraMs = 0): void {
    clearTimeout(this.#clock);
    if (!this.#stop || this.#isHeld) return;
    const { run, unit } = this.options;
    const inTool = this.#runningTools > 0;
    run.setActivity(inTool ? "tools" : "model");
    const limitMs = inTool ? unit.settings.toolTimeout + TOOL_GRACE_MS : unit.settings.idleTimeout + extraMs;
    this.#clock = setTimeout(() => {
      this.#end({ kind: inTool ? "hung-tool" : "silence" });
      this.pi.request({ type: "abort" }).catch(() => {});
    }, limitMs);
  }

  /** Time that the driver takes is neither the model's nor a tool's. */
  async #holdingClock<Value>(work: Promise<Value>): Promise<Value> {
    this.#isHeld = true;
    clearTimeout(this.#clock);
    try {
      return await work;
    } finally {
      this.#isHeld = false;
      this.#windClock();
    }
  }

  #start(): Answer<"start"> {
    const { unit, sandbox, toolbox } = this.options;
    // A thinker may be reading a stranger's page, so it does not get the tools of the user's extensions either.
    const withoutTools = this.#withoutTools || toolbox.specs.length === 0;
    const shell = { env: sandbox.env, prefix: sandbox.prefix.map(quoteForShell).join(" ") };
    return { systemPrompt: systemPrompt(unit.profile), withoutTools, shell };
  }

  async #beforeRequest(): Promise<Answer<"request">> {
    const { workspace, run, unit, toolbox } = this.options;
    void toolbox.tree();
    const leftMs = (): number => cooldownLeftMs(workspace, this.#provider);
    while (leftMs() > 0) {
      run.setActivity("waiting");
      // Spread out, or all would ask again at the same moment.
      await this.#holdingClock(sleep(leftMs() * (1 + Math.random() / 4), undefined, { signal: run.signal }));
    }
    return { condenseThinking: unit.settings.condenseThinking };
  }

  async #endTurn(turn: Question<"turn">): Promise<Answer<"turn">> {
    const { run, toolbox } = this.options;
    const report = toolbox.endTurn(turn);
    if (!this.#stop) return { stop: true };
    if (this.#withoutTools && turn.results.length > 0) return this.#end(classifyReply(this.#lastReply));
    // With no calls pi stops by itself, or retries a failed request.
    if (turn.results.length === 0) return { stop: false };
    if (toolbox.limitReached) return this.#end({ kind: "leash", text: toolbox.limitReached });
    if (report) return this.#end({ kind: "finish", report });
    if (this.overBudget) return this.#end({ kind: "budget", text: this.overBudget });

    const steering = takeMessages(run.files);
    if (steering.length > 0) await this.pi.request({ type: "steer", message: ` ${paragraphs(...steering)}` });
    return { stop: false };
  }

  #end(stop: Stop): { stop: true } {
    this.#stop?.resolve(stop);
    this.#stop = undefined;
    return { stop: true };
  }

  get #provider(): string {
    return this.options.run.usage.model?.split("/")[0] ?? "";
  }
}
