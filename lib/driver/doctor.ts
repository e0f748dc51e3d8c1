import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../config/setting-table.ts";
import { hasChecks } from "../config/settings.ts";
import { UserError } from "../errors.ts";
import { expandChanged } from "../gate/steps/changed.ts";
import { planSteps } from "../gate/steps/plan.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import { checkGitVersion, tryGit } from "../git/git.ts";
import { piArguments } from "../pi/arguments.ts";
import { Pi } from "../pi/client.ts";
import { chooseModel, pinModel, wantedModel } from "../pi/models.ts";
import { checkPiVersion, piCommand } from "../pi/program.ts";
import type { Answerer } from "../pi/protocol.ts";
import { confirmGuard } from "../pi/start-up.ts";
import { findConfiner } from "../process/confinement.ts";
import { machineFolder } from "../process/machine.ts";
import { markVariables } from "../process/marks.ts";
import { readIfPresent } from "../store/files.ts";
import { conclusionOf } from "../store/run.ts";
import type { Workspace } from "../store/workspace.ts";
import { missingSetup, setupCommand } from "../worktree/recipe.ts";
import { findStartPoint } from "./start-point.ts";

export interface Diagnosis {
  subject: string;
  health: "ok" | "warning" | "error";
  detail: string;
  hint?: string;
}

type Examination = () => Promise<string | { warning: string; hint: string }>;

const START_TIMEOUT_MS = 60_000;

/** Tries all that a launch needs, short of a model request. */
export function diagnose(workspace: Workspace, settings: Settings): Promise<Diagnosis[]> {
  const { root } = workspace;
  const examinations: Record<string, Examination> = {
    git: checkGitVersion,
    async base() {
      const { base, baseCommit } = await findStartPoint(workspace, settings.base);
      return `${base} at ${baseCommit.slice(0, 7)}`;
    },
    async author() {
      const { exit, stdout } = await tryGit(root, ["var", "GIT_AUTHOR_IDENT"]);
      if (exit === 0) return stdout.replace(/>.*/s, ">");
      throw new UserError(
        "git does not know who you are, so nothing can land.",
        "Set user.name and user.email with git config.",
      );
    },
    pi: checkPiVersion,
    model: async () => `${await tryModel(root, settings)}, with the guard loaded`,
    async gate() {
      if (!hasChecks(settings))
        return { warning: "There is none, so nothing would check a worker.", hint: "Run: gaffer doctor --init" };
      const readFile = (path: string): string | undefined => readIfPresent(join(root, path));
      const describe = (command: string): string => {
        const labels = planSteps(expandChanged(command, ["FILES"]), readFile).map(({ label }) => label);
        return labels.length > 1 ? `${command} (in steps: ${labels.join("; ")})` : command;
      };
      return [...settings.verify, ...settings.mustPass].map(describe).join("; ");
    },
    async "set-up"() {
      const suggestion = missingSetup(root, settings);
      if (!suggestion) return setupCommand(root, settings) || "none";
      return {
        warning: "There is no lockfile, so worktrees get no packages.",
        hint: `If the checks need some, put in gaffer.toml: setup = "${suggestion}"`,
      };
    },
    async confinement() {
      const confiner = settings.unconfined ? undefined : await findConfiner();
      const warning = "None: changes outside a worktree are reported, not prevented.";
      return (
        confiner ?? {
          warning,
          hint: settings.unconfined ? "Unset unconfined." : "Install bubblewrap, and allow user namespaces.",
        }
      );
    },
    PI_WORK: async () => workspace.work,
  };
  return Promise.all(Object.entries(examinations).map(([subject, examine]) => diagnoseOne(subject, examine)));
}

async function diagnoseOne(subject: string, examine: Examination): Promise<Diagnosis> {
  try {
    const found = await examine();
    return typeof found === "string"
      ? { subject, health: "ok", detail: found }
      : { subject, health: "warning", detail: found.warning, hint: found.hint };
  } catch (error) {
    const { summary, hint } = conclusionOf(error);
    return { subject, health: "error", detail: summary, hint };
  }
}

/** Starts pi, and returns the name of the model that it would use. */
export async function tryModel(root: string, settings: Settings): Promise<string> {
  const wanted = wantedModel(root, settings);
  const models = wanted ? [wanted] : [];
  using cleanUp = new DisposableStack();
  // Not in the user's checkout, whose files pi might migrate.
  const cwd = cleanUp.adopt(mkdtempSync(join(machineFolder(), "doctor-")), (path) => rmSync(path, { recursive: true }));
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, AbortSignal.timeout(START_TIMEOUT_MS)]);
  await using pi = new Pi({
    command: await piCommand(piArguments(settings, models, []), signal),
    cwd,
    env: { ...inheritedEnvironment(), ...markVariables() },
    signal,
    answerer: {} as Answerer, // With no prompt, it asks nothing.
    onEvent() {},
    onNote() {},
    onFailure: (error) => failure.abort(error),
  });
  await confirmGuard(pi);
  if (settings.escalate) await chooseModel(pi, [settings.escalate]);
  return await pinModel(pi, await chooseModel(pi, models), settings);
}
