import { basename, isAbsolute, join } from "node:path";
import type { Settings } from "../config/setting-table.ts";
import type { Orders } from "../driver/shift.ts";
import { UserError } from "../errors.ts";
import { extraArguments } from "../pi/arguments.ts";
import { replaceFile } from "../store/files.ts";
import { saveSession } from "../store/sessions.ts";
import { type Profile, saveUnit, type Unit } from "../store/units.ts";
import type { MachineSettings } from "./machine.ts";
import type { Order } from "./messages.ts";
import type { Slot } from "./project-cache.ts";

/** Makes an order into a unit of this machine's. It throws if the unit needs something that is not here. */
export function adoptOrder(
  order: Order,
  { workspace, branch }: Slot,
  machine: MachineSettings,
): { unit: Unit; orders: Orders } {
  const sent = order.unit;
  // The guard turns paths in the primary checkout to the worktree, so those of home must name ours.
  const here = (text: string): string => text.replaceAll(`${order.project.root}/`, () => `${workspace.root}/`);
  const profile: Profile = { ...sent.profile, context: undefined, releaseWorktree: true };
  const settings = settingsHere(sent.settings, machine);
  if (!settings.model && !extraArguments(settings).includes("--model")) {
    settings.model = order.defaultModel ?? machine.model;
    profile.fallbackModels = [...(profile.fallbackModels ?? []), ...(machine.model ? [machine.model] : [])];
  }
  if (order.session) saveSession(workspace, sent.name, 0, order.session);
  if (order.context) {
    profile.context = join(workspace.work, "context.jsonl");
    replaceFile(profile.context, order.context);
  }

  const identity = { gitDir: workspace.gitDir, createdAt: Date.now(), branch, parents: [], variables: {} };
  const { prompt, edits, fresh } = order.orders;
  const orders = { prompt: prompt && here(prompt), edits, fresh };
  const unit: Unit = { ...sent, ...identity, task: here(sent.task), profile, settings, owed: orders };
  saveUnit(workspace, unit);
  return { unit, orders };
}

/** An extension is a file of one machine's, so the worker must have been given one of the same name. */
function settingsHere(sent: Settings, machine: MachineSettings): Settings {
  const ownGuards = machine.guard && isAbsolute(machine.guard) ? [machine.guard] : [];
  const counterpart = (source: string, flag: string, own: string[]): string => {
    const found = isAbsolute(source) ? own.find((path) => basename(path) === basename(source)) : source;
    if (found) return found;
    throw new UserError(
      `The unit needs ${basename(source)}, and files outside the repository do not travel.`,
      `Copy it to each worker, and start them with: gaffer work --${flag} ${basename(source)}`,
    );
  };
  const extensions = sent.extensions.map((source) => counterpart(source, "extension", machine.extensions));
  const guard = sent.guard ? counterpart(sent.guard, "guard", ownGuards) : machine.guard;
  return {
    ...sent,
    guard,
    extensions: [...new Set([...extensions, ...machine.extensions])],
    serialChecks: sent.serialChecks || machine.serialChecks,
    unconfined: sent.unconfined || machine.unconfined,
  };
}
