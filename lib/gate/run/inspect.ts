import { unownedPaths } from "../../config/ownership.ts";
import { hasChecks } from "../../config/settings.ts";
import { type Diff, touchedPaths } from "../../git/commits.ts";
import { commitReader } from "../../git/repository.ts";
import type { Unit } from "../../store/units.ts";
import { strandedFolders } from "../../worktree/work.ts";
import { failed, type GateVerdict, ownFailure } from "./verdict.ts";

const ONLY_LAST_NEWLINE = /^\n@@.*\n(?: .*\n)*-(.*)\n\+\1\n\\ No newline at end of file\n$/;
const CONFLICT_MARKER = /^(<{7}|>{7}) [0-9a-f]{40}/m;

/** What is wrong with a commit that takes no check to see: it strays, holds conflict markers, or changes nothing. */
export function inspectCommit(
  root: string,
  unit: Unit,
  commit: string,
  { files, patch }: Diff,
): GateVerdict | undefined {
  const { baseCommit, settings, profile } = unit;
  const paths = touchedPaths(files);

  const strays = unownedPaths(settings.own, paths).map((path) =>
    ownFailure(
      `${path} is not yours to change`,
      `Delete it if you made it, or else run: git checkout ${baseCommit} -- ${path}`,
    ),
  );
  if (strays.length > 0) return failed("The change touches files that the task does not own.", strays);

  const unresolved = unresolvedConflicts(root, unit, commit);
  if (unresolved.length > 0) {
    return failed(
      "Conflicts are not resolved.",
      unresolved.map((path) => ownFailure(`${path} still holds conflict markers`)),
    );
  }

  // An untouched tree passes every tolerant check, whatever the worker claims to have done.
  if (profile.mayChangeNothing || !hasChecks(settings)) return undefined;
  if (paths.length > 1 || (paths.length === 1 && !onlyDropsLastNewline(patch, unit.task))) return undefined;
  const advice =
    'Make the change with the edit or write tool. If none is needed, call finish with status "blocked" and say why.';
  return failed("The worker changed nothing.", [ownFailure("No file has changed", advice)]);
}

export function unresolvedConflicts(root: string, { conflicts = [] }: Unit, commit: string): string[] {
  const read = commitReader(root, commit);
  return conflicts.filter((path) => CONFLICT_MARKER.test(read(path) ?? ""));
}

/** Work that the worker left where no commit reaches. */
export async function inspectWorktree(worktree: string): Promise<GateVerdict | undefined> {
  const advice = "If you made it, delete its .git folder. If it is a submodule, undo your changes in it.";
  const failures = (await strandedFolders(worktree)).map((folder) =>
    ownFailure(`${folder} is a repository of its own`, advice),
  );
  return failures.length > 0 ? failed("Some of the work cannot be committed.", failures) : undefined;
}

/** What is left when a weak model copies a file out again and changes nothing. */
function onlyDropsLastNewline(patch: string, task: string): boolean {
  const hunks = patch.slice(patch.indexOf("\n@@"));
  return ONLY_LAST_NEWLINE.test(hunks) && !/newline|whitespace|line (ending|break)/i.test(task);
}
