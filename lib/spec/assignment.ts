import { join } from "node:path";
import type { Settings } from "../config/setting-table.ts";
import { loadSettings } from "../config/settings.ts";
import { type RunOptions, withRun } from "../driver/run-unit.ts";
import { findStartPoint } from "../driver/start-point.ts";
import { UserError } from "../errors.ts";
import type { GateSite } from "../gate/run/check-run.ts";
import { excludeLocally } from "../git/exclude.ts";
import { Desk } from "../research/desk.ts";
import { cacheFolder } from "../store/cache.ts";
import type { OwnEvent } from "../store/events.ts";
import type { Question } from "../store/questions.ts";
import { type Activity, type Conclusion, endedWell, type RunResult, totalUsage, type Usage } from "../store/result.ts";
import { conclusionOf, type Run } from "../store/run.ts";
import { readTaskOrders, saveTaskOrders, type TaskOrders } from "../store/task-orders.ts";
import { lockUnlessLive } from "../store/unit-lock.ts";
import type { Workspace } from "../store/workspace.ts";
import { AttemptsSpent } from "./attempts.ts";
import { positionOf, stateFields, taskKey } from "./position.ts";
import type { TaskFile } from "./task-file.ts";
import { readTask, TASKS_FOLDER, updateTask } from "./task-folder.ts";

export interface TaskOptions extends Pick<RunOptions, "signal" | "onStart" | "listener"> {
  /** Added to what the task was started with. */
  orders: Partial<TaskOrders>;
  /** Told of each question. `closed` aborts once it has an answer, from whomever. */
  onQuestion?(question: Question, closed: AbortSignal): void;
  /** Another run's cache of research, to use instead of its own. */
  cache?: string;
}

/** A shutdown ends a run in this way. Nobody chose to stop it, so it stays in flight. */
const SHUTDOWN = /^Cancelled by SIG(TERM|HUP)/;

/** One run of a task or an auto run. It holds the name's lock, and so is the file's only writer but for people. */
export class Assignment {
  readonly site: GateSite;
  /** Holds what research has found. */
  readonly cache: string;
  readonly #delegated: NonNullable<Usage["delegated"]> = { cost: 0, time: {} };

  constructor(
    readonly workspace: Workspace,
    readonly run: Run,
    readonly orders: TaskOrders,
    readonly options: TaskOptions,
  ) {
    run.usage.delegated = this.#delegated;
    const settings = loadSettings(workspace.root, orders.overrides);
    this.site = { workspace, settings, signal: run.signal, marks: [run.mark], onActivity: run.setActivity.bind(run) };
    this.cache = options.cache ?? join(cacheFolder(workspace, "runs"), taskKey(this.read()));
  }

  get id(): string {
    return this.run.name;
  }

  get settings(): Settings {
    return this.site.settings;
  }

  /** The file as it is now: a person may edit it at any time. */
  read(): TaskFile {
    return readTask(this.workspace.root, this.id);
  }

  update(change: (task: TaskFile) => void): TaskFile {
    return updateTask(this.workspace.root, this.id, change);
  }

  /** At `commit`, or else at the base as it is now. */
  async openDesk(commit?: string): Promise<Desk> {
    const at = commit ?? (await findStartPoint(this.workspace, this.settings.base)).baseCommit;
    return Desk.open(this.site, this.run, at);
  }

  /** A listener that shows another run's progress as this one's, so that whoever follows this one misses no question. */
  relay(label: string): (event: OwnEvent) => void {
    const { run } = this;
    return (event) => {
      if (event.type === "gaffer_state") run.setState(`${label} ${event.state}`);
      else if (event.type === "gaffer_activity" || event.type === "gaffer_note") run.repeat(event);
    };
  }

  /** Counts what another run spent for this one. */
  addUsage({ usage, time }: RunResult): void {
    Object.assign(this.run.usage, totalUsage([this.run.usage, usage]));
    this.run.usage.model ??= usage.model;
    this.#delegated.cost += usage.cost;
    for (const activity of Object.keys(time) as Activity[]) {
      this.#delegated.time[activity] = (this.#delegated.time[activity] ?? 0) + (time[activity] ?? 0);
    }
    this.run.saveProgress();
  }

  /** What `--max-cost` still allows. Never 0, which would mean no limit. */
  get costLeft(): number | undefined {
    const { maxCost } = this.settings;
    return maxCost && Math.max(maxCost - this.run.usage.cost, 1e-9);
  }
}

/** Does `body` as the run that is named after the task, and notes in its file how that ended. */
export async function withAssignment(
  workspace: Workspace,
  id: string,
  options: TaskOptions,
  body: (assignment: Assignment) => Promise<Conclusion>,
): Promise<RunResult> {
  using lock = await lockUnlessLive(workspace, id, options.signal);
  if (!lock) throw new UserError(`${id} is running.`, `Follow it: gaffer monitor ${id}`);
  excludeLocally(workspace, `/${TASKS_FOLDER}/`);
  const orders = mergeOrders(workspace, readTask(workspace.root, id), options.orders);
  const resume = `gaffer task --resume ${id}`;

  return await withRun(workspace, id, lock, options, async (run) => {
    run.setRestart(resume);
    let failure = "";
    const perform = async (): Promise<Conclusion> => {
      const assignment = new Assignment(workspace, run, orders, options);
      assignment.update((task) => task.set(stateFields(task, "in_progress")));
      return body(assignment);
    };
    const conclusion = await perform().catch((error) => {
      if (error instanceof AttemptsSpent) failure = `${error.failure}: `;
      return conclusionOf(run.signal.aborted ? run.signal.reason : error);
    });

    const { outcome, summary, hint = "", landing } = conclusion;
    const state = endedWell(conclusion) ? "completed" : outcome === "CANCELLED" ? "cancelled" : "failed";
    const reason = failure + (landing && "refusal" in landing ? landing.refusal : summary);
    const isShutdown = state !== "completed" && SHUTDOWN.test(run.signal.reason?.message ?? "");
    updateTask(workspace.root, id, (task) => {
      if (state !== "completed") task.set(stateFields(task, isShutdown ? "in_progress" : state, reason.slice(0, 500)));
      else if (!task.isAuto) task.set(stateFields(task, state));
    });
    if (state === "completed" || hint.includes("gaffer task --resume")) return conclusion;
    // A worker's own hint names a unit, and the task has to go on as a whole.
    return { ...conclusion, hint: hint && !hint.includes("gaffer continue") ? `${hint} Then: ${resume}` : resume };
  });
}

/** Flags hold for every later run of the task, so that a bare resume drops no check. */
function mergeOrders(workspace: Workspace, task: TaskFile, given: Partial<TaskOrders>): TaskOrders {
  const earlier = readTaskOrders(workspace, taskKey(task));
  const defined = Object.entries(given).filter(([, value]) => value !== undefined);
  const hasSpec = task.isAuto ? Boolean(task.section("tasks")) : task.phase === "done";
  const orders: TaskOrders = {
    userUrls: [],
    ...earlier,
    // To resume a finished spec, or with --land, is to ask for the rest.
    ...((hasSpec || given.land) && { specOnly: false }),
    // Whoever resumes a run that had ended is there to be asked.
    ...(positionOf(task).state !== "in_progress" && { yolo: false }),
    ...Object.fromEntries(defined),
    overrides: { ...earlier?.overrides, ...given.overrides },
  };
  saveTaskOrders(workspace, taskKey(task), orders);
  return orders;
}
