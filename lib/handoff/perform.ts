import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { piAgentFolder } from "../config/pi-settings.ts";
import type { Settings } from "../config/setting-table.ts";
import type { StartPoint } from "../driver/start-point.ts";
import { describeError, UserError } from "../errors.ts";
import { changedFiles, patchBetween, touchedPaths } from "../git/commits.ts";
import { git } from "../git/git.ts";
import { currentBranch } from "../git/refs.ts";
import type { Agent } from "../job/types.ts";
import { setHold } from "../store/clearance.ts";
import { endedWell } from "../store/result.ts";
import { paragraphs } from "../text.ts";
import { snapshotCheckout } from "../worktree/checkout-range.ts";
import { applyToProject, refuseOwnFiles, setAside } from "./deliver.ts";
import { chooseAgents, type TaskAgents } from "./profiles.ts";
import { realPathInside } from "./project-path.ts";
import { adviceSection, consultPrompt, projectGuidance, reviewPrompt, taskPrompt } from "./prompts.ts";
import { completionGaps, type TaskEnd } from "./report.ts";
import { type AgentRun, runAgent, type Stage } from "./run-agent.ts";
import type { GateMode } from "./task.ts";
import type { Claim } from "./transitions.ts";
import { checkWorkLog } from "./work-log.ts";

export interface HandoffOptions extends Pick<Stage, "workspace" | "signal" | "listener"> {
  /** Read anew for each task. */
  loadSettings(): Settings;
  /** Commit the change, instead of leaving it in the files. */
  land: boolean;
  /** Throws unless the planner still wants the task. */
  confirm(): Promise<void>;
}

/** Does a claimed task. However that goes, the answer is an ending, with the evidence of all that ran. */
export async function performClaim(claim: Claim, terms: HandoffOptions): Promise<TaskEnd> {
  const facts: Facts = { gates: [] };
  try {
    await new HandoffRun(claim, terms, await setStage(claim, terms), facts).perform();
    return { status: "COMPLETE", ...facts };
  } catch (error) {
    return { status: "ERROR", ...facts, error: describeError(error) };
  }
}

const UNREVIEWED = { awaits: "its review", hint: "Queue the task again, or land it as it is with --unverified." };

type Facts = Omit<TaskEnd, "status" | "error"> & Required<Pick<TaskEnd, "gates">>;

class HandoffRun {
  readonly #unit: string;
  readonly #agents: TaskAgents;

  constructor(
    private readonly claim: Claim,
    private readonly terms: HandoffOptions,
    private readonly stage: Stage,
    private readonly facts: Facts,
  ) {
    const { task, queue, settings } = claim;
    // A planner may use an id again, and may put anything in it.
    this.#unit = ["handoff", ...(task.id.slice(0, 40).match(/\w+/g) ?? []), crypto.randomUUID().slice(0, 6)].join("-");
    this.#agents = chooseAgents(task, queue.root, settings, { home: homedir(), piAgent: piAgentFolder() });
  }

  perform(): Promise<void> {
    return this.claim.task.role === "writer" ? this.#write() : this.#read();
  }

  async #read(): Promise<void> {
    const { task, queue } = this.claim;
    const isReview = task.type === "REVIEW";
    // What an earlier task delivered is still uncommitted, and is most likely what is to be reviewed.
    const diff = [
      "--literal-pathspecs",
      "diff-tree",
      "-p",
      "-M",
      "HEAD",
      this.stage.start.baseCommit,
      "--",
      ...task.scope,
    ];
    const patch = isReview ? await git(queue.root, diff) : undefined;
    const part = { unit: this.#unit, agent: this.#agents.worker, prompt: taskPrompt(task), patch };
    this.#noteWorker(await runAgent(this.stage, { ...part, role: isReview ? "reviewer" : "reader" }));
  }

  async #write(): Promise<void> {
    const { claim, terms, stage, facts } = this;
    const { task } = claim;
    const { worker, gate } = this.#agents;
    const advice = gate && task.gate?.type === "consult-before" && (await this.#gate(gate, "consult-before"));
    const prompt = paragraphs(taskPrompt(task), advice && adviceSection(advice));
    const mayChangeNothing = task.type === "TEST";
    const reviewer = task.gate?.type === "review-after" && gate;
    if (reviewer) setHold(stage.workspace, this.#unit, UNREVIEWED);
    const run = await runAgent(stage, { unit: this.#unit, agent: worker, role: "writer", prompt, mayChangeNothing });
    this.#noteWorker(run);

    const { root } = stage.workspace;
    const { commit = stage.start.baseCommit } = run.result;
    const filesChanged = touchedPaths(await changedFiles(root, stage.start.baseCommit, commit));
    try {
      if (filesChanged.length === 0 && !mayChangeNothing) throw new Error("The worker changed nothing.");
      refuseOwnFiles(claim, commit, filesChanged);
      if (reviewer) await this.#gate(reviewer, "review-after", commit);
      const gaps = completionGaps(task, { status: "COMPLETE", ...facts, filesChanged });
      if (gaps.length > 0) throw new Error(gaps.join(" "));
      await terms.confirm();
    } catch (error) {
      const ref = await setAside(stage.workspace, this.#unit);
      throw new Error(paragraphs(describeError(error), `Nothing was applied.${ref ? ` The work is in ${ref}.` : ""}`));
    }
    const delivery = await applyToProject(stage, this.#unit, { commit, land: terms.land });
    Object.assign(facts, { filesChanged, result: paragraphs(delivery, facts.result) });
  }

  /** Returns what the gate's agent said. A review sees the files of `commit`, and the patch that led there. */
  async #gate(agent: Agent, gate: GateMode, commit?: string): Promise<string> {
    const { stage, claim } = this;
    const { baseCommit } = stage.start;
    const { evidence, blocks } = await runAgent(
      { ...stage, start: { ...stage.start, baseCommit: commit ?? baseCommit } },
      commit
        ? {
            agent,
            unit: `${this.#unit}-review`,
            role: "reviewer",
            prompt: reviewPrompt(claim.task),
            patch: await patchBetween(stage.workspace.root, baseCommit, commit),
          }
        : { agent, unit: `${this.#unit}-consult`, role: "reader", prompt: consultPrompt(claim.task) },
    );
    this.facts.gates.push({ ...evidence, gate });
    if (evidence.status === "ERROR") throw new Error(`The ${gate} gate did not finish. ${evidence.result}`);
    // The whole of it is in the report. Here it must leave room for where the work is kept.
    if (blocks) throw new Error(`The ${gate} gate blocked the task. ${evidence.result.slice(0, 3000).toWellFormed()}`);
    return evidence.result;
  }

  #noteWorker({ result, evidence }: AgentRun): void {
    const testsRun = result.gate?.checks.map(({ command, verdict }) => `${command} (${verdict})`);
    Object.assign(this.facts, { worker: evidence, result: evidence.result, summary: result.summary, testsRun });
    if (evidence.status === "COMPLETE") return;
    if (endedWell(result)) throw new Error(evidence.result);
    const hint = result.hint ?? `See: gaffer status ${this.#unit}`;
    throw new Error(`The worker ended ${result.outcome}, and nothing was applied. ${result.summary} ${hint}`);
  }
}

/** Finds all that can be wrong with the project before a model is paid. */
async function setStage({ task, queue: { root }, settings: own }: Claim, terms: HandoffOptions): Promise<Stage> {
  const { workspace, signal, listener } = terms;
  if (own.workLog) checkWorkLog(root, own.workLog);
  const settings = terms.loadSettings();
  const plan = task.planRef && realPathInside(root, task.planRef.replace(/#.*/, ""));
  const isPlanFile = plan && statSync(join(root, plan), { throwIfNoEntry: false })?.isFile();
  return {
    workspace,
    signal,
    listener,
    settings: { ...settings, own: task.scope, read: [...(isPlanFile ? [join(root, plan)] : []), ...settings.read] },
    guidance: projectGuidance(root, own),
    start: await startOf(root, task.role === "writer"),
  };
}

async function startOf(root: string, needsBranch: boolean): Promise<StartPoint> {
  const branch = await currentBranch(root);
  if (!branch && needsBranch)
    throw new UserError("The checkout is on no branch.", "Switch to one, then queue the task again.");
  return { base: branch ?? "HEAD", baseCommit: await snapshotCheckout(root), parents: [] };
}
