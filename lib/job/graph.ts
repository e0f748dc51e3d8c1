import type { Task, TaskKind } from "./types.ts";

export interface GraphNode {
  id: string;
  after: string[];
  kind?: TaskKind;
}

/** A set of tasks, one bit each, so that a union over thousands of them is one operation. */
export type TaskSet = bigint;

interface Vertex<Node> {
  task: Node;
  parents: Vertex<Node>[];
  children: Vertex<Node>[];
  /** Parents not yet ordered. It stays above zero in and behind a cycle. */
  waiting: number;
  stage: number;
  chain: number;
  self: TaskSet;
  /** Itself and its ancestors. */
  above: TaskSet;
  /** Itself and its descendants. */
  below: TaskSet;
}

/**
 * Who waits for whom. It never recurses, so depth is no limit. Validation uses it on unsound graphs too: unknown ids
 * in `after` are passed over, and tasks in or behind a cycle are left out of `order`.
 */
export class TaskGraph<Node extends GraphNode = Task> {
  /** Each task comes after all that it waits for. */
  readonly order: Node[];
  readonly #vertices = new Map<string, Vertex<Node>>();
  readonly #ordered: Vertex<Node>[];
  #hasReach = false;

  constructor(tasks: Node[]) {
    for (const task of tasks) {
      const unlinked = { parents: [], children: [], waiting: 0, stage: 1, chain: 1, self: 0n, above: 0n, below: 0n };
      if (!this.#vertices.has(task.id)) this.#vertices.set(task.id, { task, ...unlinked });
    }
    for (const vertex of this.#vertices.values()) {
      for (const id of vertex.task.after) {
        const parent = this.#vertices.get(id);
        if (!parent) continue;
        vertex.waiting = vertex.parents.push(parent);
        parent.children.push(vertex);
      }
    }

    this.#ordered = [...this.#vertices.values()].filter((vertex) => vertex.waiting === 0);
    for (const vertex of this.#ordered) {
      for (const child of vertex.children) {
        child.stage = Math.max(child.stage, vertex.stage + 1);
        if (--child.waiting === 0) this.#ordered.push(child);
      }
    }
    for (const vertex of this.#ordered.toReversed()) {
      for (const parent of vertex.parents) parent.chain = Math.max(parent.chain, vertex.chain + 1);
    }
    this.order = this.#ordered.map((vertex) => vertex.task);
  }

  task(id: string): Node {
    return this.#vertex(id).task;
  }

  /** 1 for a task that waits for nothing, else one more than the latest of those it waits for. */
  stage(id: string): number {
    return this.#vertex(id).stage;
  }

  /** How many tasks are on the longest chain that starts with this one. */
  chainLength(id: string): number {
    return this.#vertex(id).chain;
  }

  /** Longest chain first, since that chain decides when the job ends. This too is an order that respects `after`. */
  byPriority(): Node[] {
    return this.#ordered.toSorted((a, b) => b.chain - a.chain).map((vertex) => vertex.task);
  }

  /** The tasks that name this one in `after`. */
  dependents(id: string): Node[] {
    return this.#vertex(id).children.map((child) => child.task);
  }

  /** All that this task waits for, directly or not, in order. */
  ancestors(id: string): Node[] {
    return this.members(this.#reach(id).above ^ this.setOf(id));
  }

  /** All that wait for this task, directly or not, in order. */
  descendants(id: string): Node[] {
    return this.members(this.#reach(id).below ^ this.setOf(id));
  }

  /** The writers whose work this task's tree must hold, in an order to apply it in. */
  writerAncestors(id: string): Node[] {
    return this.ancestors(id).filter((task) => task.kind === "writer");
  }

  setOf(id: string): TaskSet {
    return this.#reach(id).self;
  }

  /** Those of `others` that could run at the same time as this task. */
  concurrentWith(id: string, others: TaskSet): TaskSet {
    const { above, below } = this.#reach(id);
    return others ^ (others & (above | below));
  }

  members(set: TaskSet, most = Number.POSITIVE_INFINITY): Node[] {
    const digits = set.toString(2);
    const found: Node[] = [];
    for (let at = digits.length - 1; at >= 0 && found.length < most; at--) {
      if (digits[at] === "1") found.push(this.order[digits.length - 1 - at] as Node);
    }
    return found;
  }

  /** Cycles that share no task, at least one if there is any. In each, a task waits for the next, and the last for the first. */
  cycles(): Node[][] {
    const seen = new Set<Vertex<Node>>();
    const cycles: Node[][] = [];
    for (const start of this.#vertices.values()) {
      const trail: Vertex<Node>[] = [];
      let vertex: Vertex<Node> | undefined = start;
      for (; vertex && !seen.has(vertex); vertex = vertex.parents.find((parent) => parent.waiting > 0)) {
        seen.add(vertex);
        trail.push(vertex);
      }
      if (vertex && trail.includes(vertex)) cycles.push(trail.slice(trail.indexOf(vertex)).map(({ task }) => task));
    }
    return cycles;
  }

  #vertex(id: string): Vertex<Node> {
    const vertex = this.#vertices.get(id);
    if (!vertex) throw new Error(`The graph has no task ${id}.`);
    return vertex;
  }

  /** The vertex with its sets filled in. They take space quadratic in the tasks, so they wait until asked for. */
  #reach(id: string): Vertex<Node> {
    if (!this.#hasReach) {
      this.#hasReach = true;
      for (const [position, vertex] of this.#ordered.entries()) {
        vertex.self = 1n << BigInt(position);
        vertex.above = vertex.parents.reduce((set, parent) => set | parent.above, vertex.self);
      }
      for (const vertex of this.#ordered.toReversed()) {
        vertex.below = vertex.children.reduce((set, child) => set | child.below, vertex.self);
      }
    }
    return this.#vertex(id);
  }
}
