import { asMustPass } from "../../gate/run/strict-checks.ts";
import {
  type LandingTerms,
  type PendingOrders,
  readTaskRecord,
  saveTaskRecord,
  type TaskRecord,
} from "../../store/jobs.ts";
import { readUnit } from "../../store/units.ts";
import type { Workspace } from "../../store/workspace.ts";
import { paragraphs } from "../../text.ts";
import type { TaskGraph } from "../graph.ts";
import type { Task } from "../types.ts";
import { graphOf, type Plan, savePlan, subjectsOf, unitNameIn } from "./plan.ts";

type State = TaskRecord["state"];

/** A job's plan and how each task stands. Every change is on disk at once, and only the states stay in memory. */
export class Ledger {
  graph!: TaskGraph;
  /** Longest chain first. */
  queue!: Task[];
  onChange?: (id: string, record: TaskRecord) => void;

  readonly #states = new Map<string, State>();
  #nearestWriters = new Map<string, string[]>();

  /** The caller holds the job's lock. */
  constructor(
    readonly workspace: Workspace,
    public plan: Plan,
  ) {
    this.#index();
    for (const { id } of this.queue) this.#states.set(id, this.record(id).state);
  }

  replan(changes: Partial<Plan>): void {
    this.plan = { ...this.plan, ...changes };
    this.#index();
    for (const { id } of this.queue) {
      if (!Bun.deepEquals(this.record(id).landing, this.#landingTerms(id))) this.update(id, {});
    }
    savePlan(this.workspace, this.plan);
  }

  unit(id: string): string {
    return unitNameIn(this.plan.job, id);
  }

  state(id: string): State {
    return this.#states.get(id) ?? "waiting";
  }

  inState(...states: State[]): Task[] {
    return this.graph.order.filter(({ id }) => states.includes(this.state(id)));
  }

  isUnblocked({ after }: Task): boolean {
    return after.every((id) => this.state(id) === "succeeded");
  }

  hasBegun(id: string): boolean {
    return readTaskRecord(this.workspace, this.unit(id)) !== undefined;
  }

  hasLanded(id: string): boolean {
    return readUnit(this.workspace, this.unit(id))?.landed !== undefined;
  }

  record(id: string): TaskRecord {
    const kept = readTaskRecord(this.workspace, this.unit(id));
    const { name: job } = this.plan.job;
    return kept ?? { job, id, state: "waiting", since: 0, repairs: 0, cost: 0, landing: this.#landingTerms(id) };
  }

  update(id: string, changes: Partial<TaskRecord>): void {
    const before = this.record(id);
    const since = changes.state ? Date.now() : before.since;
    const record = { ...before, ...changes, since, landing: this.#landingTerms(id) };
    saveTaskRecord(this.workspace, this.unit(id), record);
    this.#states.set(id, record.state);
    if (record.state !== before.state) this.onChange?.(id, record);
  }

  /** Has a task run again, and after it all that it led to. Their verdicts are void from this moment. */
  reopen(id: string, orders: PendingOrders = {}, changes: Partial<TaskRecord> = {}): void {
    this.requeue(id, orders, changes);
    for (const later of this.graph.descendants(id)) {
      if (this.hasBegun(later.id) && !this.hasLanded(later.id)) this.requeue(later.id, { isStale: true });
    }
  }

  /** `reopen` for this task alone. Orders that it has not carried out yet stay. */
  requeue(id: string, orders: PendingOrders = {}, changes: Partial<TaskRecord> = {}): void {
    const earlier = this.record(id).orders;
    const prompt = paragraphs(...new Set([earlier?.prompt, orders.prompt])) || undefined;
    const merged = { ...earlier, ...orders, prompt };
    this.update(id, { ...changes, state: "waiting", summary: undefined, judged: undefined, orders: merged });
  }

  /** The writers that a task comes after with no other writer between. */
  nearestWriters(id: string): string[] {
    return this.#nearestWriters.get(id) ?? [];
  }

  #landingTerms(id: string): LandingTerms {
    const judges = this.graph.dependents(id).filter((task) => subjectsOf(task).includes(id));
    return {
      parents: this.nearestWriters(id).map((writer) => this.unit(writer)),
      judges: judges.map((judge) => this.unit(judge.id)),
      mustPass: asMustPass(this.plan.job.integratedChecks),
      isExcused: this.graph.task(id).noChecksReason !== undefined,
    };
  }

  #index(): void {
    this.graph = graphOf(this.plan);
    this.queue = this.graph.byPriority();
    this.#nearestWriters = new Map();
    const through = (id: string): string[] => (this.graph.task(id).kind === "writer" ? [id] : this.nearestWriters(id));
    for (const { id, after } of this.graph.order) this.#nearestWriters.set(id, [...new Set(after.flatMap(through))]);
  }
}
