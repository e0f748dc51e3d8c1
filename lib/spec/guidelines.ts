import { join } from "node:path";
import { readTextFile } from "../config/text-file.ts";
import { describeError } from "../errors.ts";
import { commitReader } from "../git/repository.ts";
import { verifiedCommit } from "../store/run-files.ts";
import type { Unit } from "../store/units.ts";
import { clip, paragraphs } from "../text.ts";
import { pathInside } from "../worktree/paths.ts";
import { describeChange } from "../worktree/unit-worktree.ts";
import type { Assignment } from "./assignment.ts";
import { inquire } from "./attempts.ts";
import { bullets, GUIDELINES, part } from "./prompts.ts";
import { recordGate } from "./records.ts";
import { parseProblems } from "./replies.ts";
import { checkOnce } from "./work-unit.ts";

const LABEL = "GUIDELINES";
const FILES = ["AGENTS.md", "CLAUDE.md"];
const GUIDELINES_BYTES = 24_000;
const PATCH_BYTES = 48_000;

/** Reads the change against the project's guidelines. Only verified work is fixed, and only if it stays verified. */
export async function checkGuidelines(assignment: Assignment, unit: Unit): Promise<void> {
  const { workspace, run } = assignment;
  const record = (result: string): void =>
    void assignment.update((task) => {
      task.set({ before_fix: undefined });
      recordGate(task, "guidelines", result);
      if (!/^(PASS|FIXED)/.test(result)) run.warn(`Guidelines ${result}`);
    });
  const dropFix = async (commit: string, why: string): Promise<void> => {
    await checkOnce(assignment, LABEL, { backTo: commit });
    record(`FIX DROPPED: ${why}`);
  };

  const interrupted = assignment.read().field("before_fix");
  if (interrupted) return dropFix(interrupted, "it was interrupted.");
  const problems = await review(assignment, unit).catch((error) => {
    run.signal.throwIfAborted();
    record(`NOT CHECKED: ${describeError(error)}`);
  });
  if (!problems) return;
  if (problems.length === 0) return record("PASS");
  const verified = verifiedCommit(workspace, unit.name);
  if (!verified) return record(`REPORTED: ${problems.join(" ")}`);

  assignment.update((task) => task.set({ before_fix: verified }));
  const prompt = `Your change breaks the project's guidelines. Mend only these points, keep its behaviour, then call finish.\n\n${bullets(problems)}`;
  const { outcome, commit } = await checkOnce(assignment, LABEL, { prompt });
  if (outcome !== "VERIFIED") return dropFix(verified, `it ended ${outcome}. ${problems.join(" ")}`);
  record(`${commit === verified ? "REPORTED" : "FIXED"}: ${problems.join(" ")}`);
}

/** Undefined if there are no guidelines. They are the base's, which the change cannot have softened. */
async function review(assignment: Assignment, unit: Unit): Promise<string[] | undefined> {
  const { workspace, run } = assignment;
  const readBase = commitReader(workspace.root, unit.baseCommit);
  const present = FILES.filter((name) => readBase(name)?.trim());
  if (present.length === 0) return undefined;
  run.setState(LABEL);
  await using desk = await assignment.openDesk(unit.baseCommit);
  // One is often a link to the other, and a link may also lead out of the repository.
  const paths = new Set(present.flatMap((name) => pathInside(desk.path, name) ?? []));
  const guidelines = paragraphs(...[...paths].map((path) => readTextFile(join(desk.path, path))));
  const patch = await describeChange(workspace, unit, "patch");
  if (Buffer.byteLength(patch) > PATCH_BYTES || Buffer.byteLength(guidelines) > GUIDELINES_BYTES) {
    run.warn("The patch or the guidelines are long, so the guidelines pass read only their start.");
  }
  const prompt = paragraphs(
    part("guidelines", clip(guidelines, GUIDELINES_BYTES)),
    part("patch", clip(patch, PATCH_BYTES)),
    GUIDELINES,
  );
  return await inquire(assignment, desk, { label: "guidelines", role: "thinker", prompt, parse: parseProblems });
}
