import { closeSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bunCommand } from "../process/bun-command.ts";
import { machineFolder } from "../process/machine.ts";
import { narrate, print } from "./output.ts";
import { scriptPath } from "./verbs.ts";

const CHILD_VARIABLE = "GAFFER_DETACHED";

const isChild = process.env[CHILD_VARIABLE] === "1";
// What the child starts in turn must not think that it is the child.
delete process.env[CHILD_VARIABLE];

export const DETACH_FLAG = { detach: { help: "return once it runs" } } as const;

/** Whether this process should hand its command to `detach`. */
export function shouldDetach(flags: { detach?: boolean }): boolean {
  return Boolean(flags.detach) && !isChild;
}

/** Runs the command again in its own session, until that calls `announceStart` or exits. Relays what it has said by then. */
export async function detach(verb: string, argv: string[]): Promise<number> {
  const paths = ["out", "err"].map((stream) => join(machineFolder(), `detached-${process.pid}.${stream}`));
  const [stdout, stderr] = paths.map((path) => openSync(path, "w")) as [number, number];
  const started = Promise.withResolvers<number>();
  const child = Bun.spawn(bunCommand(scriptPath(verb), ...argv), {
    env: { ...process.env, [CHILD_VARIABLE]: "1" },
    stdio: [argv.some((word) => /^(-f|--\w+=)?(-|\/dev\/stdin)$/.test(word)) ? "inherit" : "ignore", stdout, stderr],
    detached: true,
    ipc: () => started.resolve(0),
  });
  const exitCode = await Promise.race([started.promise, child.exited]);
  const [answer, narration] = paths.map((path) => readFileSync(path, "utf8").trimEnd());
  for (const descriptor of [stdout, stderr]) closeSync(descriptor);
  for (const path of paths) rmSync(path);
  if (narration) narrate(narration);
  if (answer) print(answer);
  return exitCode;
}

let hasAnnounced = false;

/** In a detached child, says that `name` runs and lets the parent return. Elsewhere, and the second time, it does nothing. */
export function announceStart(kind: "unit" | "job" | "task", name: string, json?: boolean): void {
  if (!isChild || hasAnnounced) return;
  hasAnnounced = true;
  print(json ? JSON.stringify({ [kind]: name, running: true }) : `${name} is running. Next: gaffer monitor ${name}`);
  process.send?.("started", () => {}); // The parent may have been killed.
}
