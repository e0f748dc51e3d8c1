import type { UserError } from "../errors.ts";
import type { GateSite } from "../gate/run/check-run.ts";
import type { GateVerdict } from "../gate/run/verdict.ts";
import { applyChange, commitTree } from "../git/commits.ts";
import { treeOf } from "../git/refs.ts";
import { keyOf } from "../store/files.ts";
import { listOf } from "../text.ts";
import type { Candidate } from "./candidate.ts";
import { judgeTogether } from "./checks.ts";
import { commitAsUser } from "./commit.ts";
import { type Draft, runHooks } from "./hooks.ts";
import { checkFailure, conflictIn, type RefusedLanding, refusal, refusalFor } from "./landing.ts";
import { escapingLinks } from "./links.ts";

/** What becomes one commit. */
export interface Entry {
  candidates: [Candidate, ...Candidate[]];
  message: string;
}

/** An entry on top of those before it. `commit` is `parent` if it changes nothing there. */
export interface Built extends Entry {
  parent: string;
  commit: string;
}

export interface Workshop {
  site: Omit<GateSite, "settings">;
  /** The commit to build on, and how to speak of it. */
  start: { commit: string; label: string };
  hooks: string[];
  /** Says what of the user's a change from `start` to this tree would overwrite. */
  findObstacle(tree: string): Promise<UserError | undefined>;
  authorship: "signed" | "unsigned" | "throwaway";
}

export interface Batch {
  /** A line of commits whose last has passed the checks of them all. */
  accepted: Built[];
  refused: RefusedLanding[];
}

/** Builds the entries in order and checks the result once. If that fails, it bisects, and leaves out the culprits. */
export async function buildBatch(workshop: Workshop, entries: Entry[]): Promise<Batch> {
  const builder = new BatchBuilder(workshop);
  await builder.add(entries);
  return { accepted: builder.accepted, refused: [...builder.refused.values()] };
}

export function namesIn(entries: Entry[]): string[] {
  return entries.flatMap(({ candidates }) => candidates.map(({ unit }) => unit.name));
}

class BatchBuilder {
  readonly accepted: Built[] = [];
  readonly refused = new Map<string, RefusedLanding>();
  // Bisecting comes upon the same commits again, which need neither hooks, a signature nor checks twice.
  readonly #builds = new Map<string, Built | RefusedLanding>();
  readonly #failures = new Map<string, GateVerdict | RefusedLanding>();

  constructor(private readonly workshop: Workshop) {}

  async add(entries: Entry[]): Promise<void> {
    const line = [...this.accepted];
    const refused = new Map(this.refused);
    for (const entry of entries) {
      const key = keyOf(namesIn([entry]), this.#tipOf(line));
      const built = refusedParent(entry, refused) ?? this.#builds.get(key) ?? (await this.#build(entry, line));
      this.#builds.set(key, built);
      if ("reason" in built) refuse(refused, entry, built);
      else line.push(built);
    }

    const failure = line.length > this.accepted.length ? await this.#check(line) : undefined;
    const [only, ...others] = entries;
    if (!failure) {
      this.accepted.push(...line.slice(this.accepted.length));
      for (const [name, landing] of refused) this.refused.set(name, landing);
    } else if (only && others.length === 0) {
      const { name } = (only.candidates.at(-1) ?? only.candidates[0]).unit;
      const landing = "verdict" in failure ? checkFailure(name, failure, this.#describe(this.accepted)) : failure;
      refuse(this.refused, only, landing);
    } else {
      // What clashed with a culprit gets another chance without it.
      const half = Math.ceil(entries.length / 2);
      await this.add(entries.slice(0, half));
      await this.add(entries.slice(half));
    }
  }

  async #build(entry: Entry, line: Built[]): Promise<Built | RefusedLanding> {
    const { hooks, authorship, findObstacle } = this.workshop;
    const [{ settings, unit: first }] = entry.candidates;
    const site = { ...this.workshop.site, settings };
    const { root } = site.workspace;
    const parent = this.#tipOf(line);
    site.signal.throwIfAborted();

    let draft: Draft | undefined;
    for (const { unit, head } of entry.candidates) {
      const onto = draft ? await commitTree(root, draft.tree, parent, draft.message) : parent;
      const { tree, conflicts } = await applyChange(root, { from: unit.baseCommit, to: head, onto });
      if (conflicts.length > 0) return conflictIn(unit.name, conflicts, this.#describe(line));
      draft = { tree, parent, message: entry.message };
    }
    if (!draft || draft.tree === (await treeOf(root, parent))) return { ...entry, parent, commit: parent };

    try {
      draft = await runHooks(site, hooks, draft, first.name);
    } catch (error) {
      return refusalFor(first.name, error);
    }
    const [obstacle, links, commit] = await Promise.all([
      findObstacle(draft.tree),
      escapingLinks(root, parent, draft.tree),
      authorship === "throwaway"
        ? commitTree(root, draft.tree, parent, draft.message)
        : commitAsUser(site, draft, authorship === "signed"),
    ]);
    if (obstacle) return refusalFor(first.name, obstacle);
    if (links.length === 0) return { ...entry, parent, commit };
    const reason = `It adds a link that points out of the repository: ${listOf(links)}.`;
    return refusal(first.name, reason, `Have it removed: gaffer continue ${first.name} -m TEXT`);
  }

  /** Returns what is wrong with the line, if anything. */
  async #check(line: Built[]): Promise<GateVerdict | RefusedLanding | undefined> {
    const { site, start } = this.workshop;
    const commit = this.#tipOf(line);
    if (commit === start.commit) return undefined;
    const key = keyOf(namesIn(line), commit);
    const candidates = line.flatMap((entry) => entry.candidates);
    const answer =
      this.#failures.get(key) ??
      (await judgeTogether(site, candidates, { base: start.commit, commit }).catch((error) => refusalFor("", error)));
    if ("verdict" in answer && answer.verdict === "pass") return undefined;
    this.#failures.set(key, answer);
    return answer;
  }

  #tipOf(line: Built[]): string {
    return line.at(-1)?.commit ?? this.workshop.start.commit;
  }

  #describe(line: Built[]): string {
    const { label } = this.workshop.start;
    return line.length > 0 ? `${label} (with ${listOf(namesIn(line))})` : label;
  }
}

/** A unit cannot land without those that it is stacked on. */
export function refusedParent({ candidates }: Entry, refused: Map<string, RefusedLanding>): RefusedLanding | undefined {
  const parent = candidates.flatMap(({ unit }) => unit.parents.flatMap((name) => refused.get(name) ?? []))[0];
  return (
    parent && refusal(candidates[0].unit.name, `It is stacked on ${parent.unit}, which did not land.`, parent.hint)
  );
}

export function refuse(refused: Map<string, RefusedLanding>, entry: Entry, landing: RefusedLanding): void {
  for (const unit of namesIn([entry])) refused.set(unit, { ...landing, unit });
}
