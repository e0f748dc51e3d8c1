import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describeError } from "../errors.ts";
import { bunCommand } from "../process/bun-command.ts";
import { acquireLock } from "../process/lock.ts";
import { programsFolder } from "../process/machine.ts";
import { markVariables } from "../process/marks.ts";
import { isFresh } from "../store/cache.ts";
import { keyOf, listFolder } from "../store/files.ts";
import { piPackageFolder, piPackageVersion } from "./package.ts";

/** All of ours that goes into the program. */
const SOURCES = ["compile.ts", "extension.ts", "edit-tool.ts", "protocol.ts"];
/** The program takes 200 MB, and a small temp folder has better uses. */
const LEAST_FREE_BYTES = 2 ** 30;
/** So that two installs of gaffer do not take turns to compile. */
const MOST_PROGRAMS = 2;
const RETRY_AFTER_MS = 3_600_000;

/**
 * pi and our extension as one program of bytecode, which starts in a third of the time and shares most of its memory
 * between workers. The first caller on a machine compiles it. Undefined if the temp folder cannot hold or run it.
 */
export async function compiledPi(signal: AbortSignal, onNote?: (text: string) => void): Promise<string | undefined> {
  const sources = SOURCES.map((file) => readFileSync(join(import.meta.dir, file), "utf8"));
  const folder = programsFolder();
  const path = join(folder, `pi-${keyOf(Bun.revision, piPackageFolder(), piPackageVersion(), sources)}`);
  const failurePath = join(folder, "failure.log");
  const isDue = (): boolean => !existsSync(path) && !isFresh(failurePath, RETRY_AFTER_MS) && hasRoom(folder);
  if (isDue()) {
    using _lock = await acquireLock(join(folder, "lock"), signal);
    if (isDue()) {
      onNote?.("Compiling pi, once on this machine.");
      removeOldPrograms(folder);
      const failure = await compile(join(folder, "draft"), path, signal);
      if (failure !== undefined) {
        writeFileSync(failurePath, failure);
        onNote?.(`pi did not compile, so workers start more slowly. See ${failurePath}`);
      }
    }
  }
  return Bun.which(path) ?? undefined;
}

function hasRoom(folder: string): boolean {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize >= LEAST_FREE_BYTES;
}

function removeOldPrograms(folder: string): void {
  const programs = listFolder(folder).flatMap((name) => (name.startsWith("pi-") ? join(folder, name) : []));
  const newestFirst = programs.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const path of newestFirst.slice(MOST_PROGRAMS - 1)) rmSync(path);
}

/** In a process of its own, which gives back the 350 MB that it takes. Returns its output if it fails. */
async function compile(drafts: string, path: string, signal: AbortSignal): Promise<string | undefined> {
  const draft = join(drafts, "pi");
  rmSync(drafts, { recursive: true, force: true });
  mkdirSync(drafts);
  const [bun, ...args] = bunCommand(join(import.meta.dir, "compile.ts"), draft);
  const env = {
    ...markVariables(),
    HOME: drafts,
    PI_CODING_AGENT_DIR: drafts,
    PI_OFFLINE: "1",
    PI_PACKAGE_DIR: piPackageFolder(),
  };
  const run = execa({ cwd: drafts, env, extendEnv: false, cancelSignal: signal, stdin: "ignore" });
  try {
    await run(bun, args);
    // A system may refuse to run what compiled well.
    await run(draft, ["--version"]);
    renameSync(draft, path);
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    return describeError(error);
  } finally {
    rmSync(drafts, { recursive: true });
  }
}
