import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../config/setting-kinds.ts";
import { UserError } from "../errors.ts";
import { piArguments } from "../pi/arguments.ts";
import { type Choice, chooseModel, pinModel, wantedModel } from "../pi/models.ts";
import { piCommand } from "../pi/program.ts";
import { confirmGuard, keepCommandsFolder } from "../pi/start-up.ts";
import type { HostTool } from "../pi/tool.ts";
import type { Outcome, WorkerReport } from "../store/result.ts";
import { Ending, type Run } from "../store/run.ts";
import { latestSession, sessionsFolder } from "../store/sessions.ts";
import type { Unit } from "../store/units.ts";
import { openSandbox, type Site } from "../worktree/sandbox.ts";
import { Conversation, type Stop } from "./conversation.ts";
import { faultIn } from "./finish.ts";
import { NUDGES } from "./prompts.ts";
import { Toolbox } from "./toolbox.ts";

export interface WorkerOptions {
  site: Site;
  run: Run;
  unit: Unit;
  worktree: string;
  /** The worktree's set-up. */
  ready: Promise<void>;
  tools: HostTool[];
  /** Start a new conversation. */
  fresh: boolean;
  /** Done while pi starts. */
  meanwhile?(): Promise<void>;
}

const START_TIMEOUT_MS = 120_000;
const BYTES_PER_TOKEN = 4;
const MOST_CORRECTIONS = 2;
/** Failed requests in a row. pi by itself makes four attempts, unless its settings say otherwise. */
const MOST_ATTEMPTS = { outage: 4, "rate-limit": 6, refusal: 1 };
const LONGEST_SUMMARY = 2000;

const FAULTS = {
  empty: "The model's replies are empty",
  "cut-off": "The model's replies are cut off at its token limit",
  "leaked-call": "The model writes its tool calls as text",
};

/** The stop that a worker did not recover from. */
export class Breakdown extends Ending {
  constructor(
    readonly kind: Stop["kind"],
    outcome: Outcome,
    message: string,
    hint?: string,
  ) {
    super(outcome, message, hint);
  }
}

/** A model at work in a worktree. It recovers from what can pass, and ends the run on what cannot. */
export class Worker implements AsyncDisposable {
  /** Whether the conversation already holds the task. */
  knowsTask = false;

  readonly #resources = new AsyncDisposableStack();
  #conversation!: Conversation;
  #toolbox!: Toolbox;
  #stronger?: Choice;
  #hasStalled = false;

  private constructor(private readonly options: WorkerOptions) {}

  /** Starts pi, and confirms its guard and its model. No request is made. */
  static async start(options: WorkerOptions): Promise<Worker> {
    const worker = new Worker(options);
    const hung = new UserError(
      `pi did not start in ${formatDuration(START_TIMEOUT_MS)}.`,
      "Look into it with: gaffer doctor",
    );
    const timer = setTimeout(() => options.run.abort(hung), START_TIMEOUT_MS);
    try {
      if (await worker.#start()) return worker;
    } catch (error) {
      await worker[Symbol.asyncDispose]();
      throw error;
    } finally {
      clearTimeout(timer);
    }
    await worker[Symbol.asyncDispose]();
    const { site, run, unit } = options;
    run.warn(`The conversation to inherit would fill over half the window of ${run.usage.model}, so it is left out.`);
    rmSync(join(sessionsFolder(site.workspace, unit.name), String(run.number)), { recursive: true, force: true });
    return Worker.start({ ...options, unit: { ...unit, profile: { ...unit.profile, context: undefined } } });
  }

  /** Prompts until the worker has something to report. */
  async work(prompt: string): Promise<WorkerReport> {
    const { profile } = this.options.unit;
    this.knowsTask = true;
    for (let message = prompt, corrections = 0; ; ) {
      const budget = this.#conversation.overBudget;
      const stop: Stop = budget ? { kind: "budget", text: budget } : await this.#conversation.prompt(message);
      switch (stop.kind) {
        case "finish":
          return stop.report;
        case "text": {
          const summary = stop.text.slice(0, LONGEST_SUMMARY).toWellFormed();
          const report = { summary, brief: profile.role === "writer" ? undefined : stop.text };
          if (!faultIn(report, profile) || corrections++ > 0) return report;
          message = NUDGES.finish;
          break;
        }
        case "empty":
        case "cut-off":
        case "leaked-call": {
          const report = stop.kind === "leaked-call" && this.#toolbox.excuseLeak(stop.text);
          if (report) return report;
          if (corrections++ >= MOST_CORRECTIONS) {
            const sample = stop.text ? `: ${stop.text.slice(0, 300)}` : ".";
            const hint = "Try another --model, or check how its server is set up.";
            throw new Breakdown(stop.kind, "ERROR", `${FAULTS[stop.kind]}${sample}`, hint);
          }
          message = NUDGES[stop.kind];
          break;
        }
        case "budget":
          throw new Breakdown(stop.kind, "CAPPED", stop.text);
        case "leash":
          throw new Breakdown(stop.kind, "CAPPED", `${stop.text} ${await this.#wrapUp()}`.trim());
        default:
          await this.#recover(stop);
          message = NUDGES.resume;
      }
    }
  }

  /** Hands the conversation to the `--escalate` model. False if there is none, or it has it already. */
  async escalate(): Promise<boolean> {
    const { run, unit } = this.options;
    if (!this.#stronger) return false;
    await this.#conversation.idle();
    run.usage.firstModel = run.usage.model;
    run.usage.model = await pinModel(this.#conversation.pi, this.#stronger, unit.settings);
    run.note(`The rounds are spent, so ${run.usage.model} takes over.`);
    this.#stronger = undefined;
    this.#toolbox.resetLeash();
    return true;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }

  /** False if the conversation that it inherits is too long for its model, which only a running pi can tell. */
  async #start(): Promise<boolean> {
    const { site, run, unit, worktree, ready, tools, fresh } = this.options;
    const { workspace, settings } = site;
    const { profile } = unit;
    const wanted = wantedModel(workspace.root, settings);
    const models = wanted ? [wanted, ...(profile.fallbackModels ?? [])] : [];
    const earlier = fresh ? undefined : latestSession(workspace, unit.name);
    const session = {
      folder: join(sessionsFolder(workspace, unit.name), String(run.number)),
      id: `gaffer-${profile.role}`,
      forkOf: earlier ?? profile.context,
    };

    const sandbox = this.#resources.use(await openSandbox(site, worktree));
    const bounds = { root: workspace.root, worktree, temp: sandbox.temp, settings };
    const toolbox = new Toolbox({ run, profile, bounds, extraTools: tools, ready });
    const piArgs = piArguments(settings, [...models, settings.escalate ?? ""], toolbox.excluded, session);
    const command = await piCommand(piArgs, run.signal, (text) => run.note(text));
    using _commands = keepCommandsFolder(worktree);
    this.#toolbox = toolbox;
    this.#conversation = this.#resources.use(new Conversation({ workspace, run, unit, sandbox, toolbox, command }));

    const { pi } = this.#conversation;
    await this.options.meanwhile?.();
    await confirmGuard(pi);
    if (settings.escalate) this.#stronger = await chooseModel(pi, [settings.escalate]);
    const choice = await chooseModel(pi, models);
    run.usage.model = await pinModel(pi, choice, settings);
    if (!earlier)
      return !profile.context || statSync(profile.context).size / BYTES_PER_TOKEN <= choice.model.contextWindow / 2;
    // An inherited conversation has messages before the worker has heard of its task.
    this.knowsTask = profile.context
      ? readFileSync(earlier, "utf8").includes(JSON.stringify(unit.task.trim()).slice(1, -1))
      : (await pi.request<{ messageCount: number }>({ type: "get_state" })).messageCount > 0;
    return true;
  }

  /** Returns when it is worth asking again. */
  async #recover(stop: Extract<Stop, { kind: "silence" | "hung-tool" | keyof typeof MOST_ATTEMPTS }>): Promise<void> {
    const { run, unit } = this.options;
    if ("text" in stop) {
      if (this.#conversation.failedRequests >= MOST_ATTEMPTS[stop.kind]) {
        const said = `The provider of ${run.usage.model} said: ${stop.text.slice(0, 1000)}`;
        throw new Breakdown(stop.kind, "ERROR", said, `When that is mended: gaffer continue ${unit.name}`);
      }
      run.setActivity("waiting");
      return sleep(this.#conversation.backoffMs, undefined, { signal: run.signal });
    }
    const { idleTimeout, toolTimeout } = unit.settings;
    const what =
      stop.kind === "silence"
        ? `The model was silent for ${formatDuration(idleTimeout)}`
        : `A tool ran for more than ${formatDuration(toolTimeout)}`;
    if (this.#hasStalled) throw new Breakdown(stop.kind, "STALLED", `${what}, after one restart.`);
    this.#hasStalled = true;
    run.note(`${what}. Asking again.`);
  }

  /** One last request, with no tools, so that the coordinator learns where things stand. */
  async #wrapUp(): Promise<string> {
    if (this.#conversation.overBudget) return "";
    const stop = await this.#conversation.prompt(NUDGES.wrapUp, { withoutTools: true });
    return stop.kind === "text" ? stop.text.slice(0, LONGEST_SUMMARY).toWellFormed() : "";
  }
}
