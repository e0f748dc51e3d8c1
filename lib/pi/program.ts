import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { UserError } from "../errors.ts";
import { bunCommand } from "../process/bun-command.ts";
import { markVariables } from "../process/marks.ts";
import type { PiArguments } from "./arguments.ts";
import { compiledPi } from "./compiled.ts";
import { piPackageFolder, piPackageVersion } from "./package.ts";

/** How to start pi with our extension loaded. */
export interface PiCommand {
  program: string;
  args: string[];
  variables: Record<string, string>;
  /** For when it has crashed before its first word. */
  onStillborn?(): void;
}

/** The first with every part of the RPC protocol that the driver relies on. */
const MINIMUM_VERSION = "1.1.0";
const VERSION_TIMEOUT_MS = 30_000;
/** pi mostly waits, so the optimising compiler costs it more than it gains. */
const TUNING = { BUN_JSC_useDFGJIT: "0" };

/** The pi that `PI_BIN` names, or else our own copy under Bun. */
export async function piCommand(
  { words, isSlim }: PiArguments,
  signal: AbortSignal,
  onNote?: (text: string) => void,
): Promise<PiCommand> {
  const withExtension = ["--extension", join(import.meta.dir, "extension.ts"), ...words];
  const chosen = chosenProgram();
  if (chosen) return { program: chosen, args: withExtension, variables: {} };

  // In the compiled program our extension would load after the user's, and undo what they add to the system prompt.
  const compiled = isSlim && (await compiledPi(signal, onNote));
  if (compiled) {
    // With BUN_BE_BUN, a compiled program acts as Bun itself.
    const variables = { ...TUNING, PI_PACKAGE_DIR: piPackageFolder(), BUN_BE_BUN: "0" };
    // A power cut may have damaged it, and the next start compiles it again.
    return { program: compiled, args: words, variables, onStillborn: () => rmSync(compiled, { force: true }) };
  }

  // Not `cli.js`, which only adds a compile cache in the temp folder, and each worker has a new one.
  const [program, ...args] = bunCommand(join(piPackageFolder(), "dist", "bundle", "cli-runtime.js"), ...withExtension);
  return { program, args, variables: TUNING };
}

let version: Promise<string> | undefined;

/** pi's version, if it is one that gaffer can drive. */
export function checkPiVersion(): Promise<string> {
  version ??= findVersion().then((found) => {
    if (Bun.semver.order(found, MINIMUM_VERSION) >= 0) return found;
    throw new UserError(
      `pi ${found} is too old.`,
      `Use ${MINIMUM_VERSION} or later, or unset PI_BIN to use gaffer's own.`,
    );
  });
  return version;
}

async function findVersion(): Promise<string> {
  const program = chosenProgram();
  if (!program) return piPackageVersion();
  const options = { cwd: "/", env: markVariables(), stdin: "ignore", all: true, reject: false } as const;
  const { all, failed } = await execa(program, ["--version"], { ...options, timeout: VERSION_TIMEOUT_MS });
  const found = failed ? undefined : all.match(/\d+\.\d+\.\d+/)?.[0];
  if (found) return found;
  throw new UserError(
    `${program} did not tell its version: ${all.slice(-300)}`,
    "Unset PI_BIN to use gaffer's own pi.",
  );
}

function chosenProgram(): string | undefined {
  const chosen = process.env.PI_BIN;
  if (!chosen) return undefined;
  const path = Bun.which(chosen);
  if (path) return resolve(path);
  throw new UserError(
    `PI_BIN names ${chosen}, which is not a program.`,
    "Correct it, or unset it to use gaffer's own pi.",
  );
}
