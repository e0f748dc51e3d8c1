import type { ToolInput } from "../pi/protocol.ts";
import { sortedJson } from "../text.ts";

const REPEATS_THAT_MAKE_A_LOOP = 3;
const MOST_NUDGES = 2;
const MOST_IDLE_TURNS = 8;

const LOOP_NUDGE =
  "You have made this same call twice, and no file has changed since. Do something else, or call finish.";

/** Counts a worker's calls, and pulls it up when it has used too many or goes round in circles. */
export class Leash {
  /** Why the worker must stop, once it must. */
  reached?: string;

  readonly #seen = new Map<bigint | number, number>();
  #calls = 0;
  #nudges = 0;
  #nudgedThisTurn = false;
  #idleTurns = 0;

  constructor(private readonly maxTools: number) {}

  /** Why this call may not run, if so. `tree` stands for the files as they are now. */
  refuse(tool: string, input: ToolInput, tree: string): string | undefined {
    if (this.#calls >= this.maxTools) this.reached ??= `Reached the limit of ${this.maxTools} tool calls.`;
    if (this.reached) return this.reached;

    const signature = Bun.hash(sortedJson([tool, input, tree]));
    const times = (this.#seen.get(signature) ?? 0) + 1;
    this.#seen.set(signature, times);
    if (times < REPEATS_THAT_MAKE_A_LOOP) return undefined;
    // A nudge counts once the model could read it.
    if (this.#nudges >= MOST_NUDGES)
      this.reached = `Stuck in a loop: it repeated the same ${tool} call after ${MOST_NUDGES} nudges.`;
    this.#nudgedThisTurn = true;
    return LOOP_NUDGE;
  }

  countCall(): void {
    this.#calls++;
  }

  /** Invalid and refused calls never run, so the cap alone would let them go on for ever. */
  endTurn(anyCallRan: boolean): void {
    if (this.#nudgedThisTurn) this.#nudges++;
    this.#nudgedThisTurn = false;
    this.#idleTurns = anyCallRan ? 0 : this.#idleTurns + 1;
    if (this.#idleTurns >= MOST_IDLE_TURNS)
      this.reached ??= `Stuck: no call was valid in ${MOST_IDLE_TURNS} replies in a row.`;
  }
}
