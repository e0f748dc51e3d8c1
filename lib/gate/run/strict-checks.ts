import { appendFileSync, rmSync } from "node:fs";
import { formatDuration } from "../../config/setting-kinds.ts";
import { logTail, runScript } from "../../process/run-script.ts";
import { quoteForShell } from "../../process/shell-syntax.ts";
import type { StrictCheck } from "../../store/units.ts";
import { listOf } from "../../text.ts";
import { openSandbox, type Sandbox } from "../../worktree/sandbox.ts";
import { SetupError } from "../../worktree/set-up.ts";
import { alteredFiles, untrackedFiles } from "../../worktree/work.ts";
import { admitCheck, type GateSite } from "./check-run.ts";
import { ScratchTree } from "./scratch-tree.ts";
import { combine, failed, type GateVerdict, ownFailure } from "./verdict.ts";

export interface StrictRun {
  verdict: GateVerdict;
  /** Each command that ran, with the end of its output. */
  transcript: string;
}

const INHERITED = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|CI|LANG|LC_\w+|\w+_HOME|GAFFER_MARK_\w+)$/;
/** pinata sets it for checks, and those that were written for pinata may look for it. */
const AGENT_VARIABLE = "PINATA_AGENT";
const PRELUDE = `export ${AGENT_VARIABLE}=1 && `;
const OUTPUT_BYTES = 6000;

/** Runs the checks in order, in one clean worktree of `commit`, until one exits non-zero, overruns or changes a file. */
export async function runStrictChecks(
  site: GateSite,
  commit: string,
  checks: StrictCheck[],
  logPath?: string,
): Promise<StrictRun> {
  await using tree = new ScratchTree(site);
  const worktree = await tree.prepare(commit).catch((error) => {
    if (error instanceof SetupError) return error;
    throw error;
  });
  if (worktree instanceof SetupError) {
    return { verdict: failed("The set-up fails.", [ownFailure("The set-up fails", worktree.message)]), transcript: "" };
  }

  const bySetup = new Set(await strayFiles(worktree));
  const verdicts: GateVerdict[] = [];
  let transcript = "";
  for (const check of checks) {
    const command = commandOf(check);
    const { output, fault: exitFault } = await runOne(site, worktree, check);
    const changed = (await strayFiles(worktree)).filter((path) => !bySetup.has(path));
    const fault = exitFault ?? (changed.length > 0 ? `changed ${listOf(changed)}` : undefined);
    const entry = `$ ${command}\n${output}[${fault ?? "passed"}]\n\n`;
    transcript += entry;
    if (logPath) appendFileSync(logPath, entry);

    const title = `The check ${check.id} ${fault}`;
    const verdict = fault ? failed(`${title}.`, [ownFailure(title, entry.trim())]) : combine([]);
    verdicts.push({ ...verdict, checks: [{ command, mustPass: true, verdict: verdict.verdict }] });
    if (fault) break;
  }
  return { verdict: combine(verdicts), transcript };
}

/** The same checks as one `--must-pass` command, which is how a landing runs them again on a newer base. */
export function asMustPass(checks: StrictCheck[]): string[] {
  return checks.length > 0 ? [PRELUDE + checks.map(commandOf).join(" && ")] : [];
}

export function standsForStrictChecks(command: string): boolean {
  return command.startsWith(PRELUDE);
}

function commandOf({ argv }: StrictCheck): string {
  // The empty quotes keep the gate from taking an argument for its own placeholder.
  return argv.map((word) => quoteForShell(word).replaceAll("{changed}", "{''changed}")).join(" ");
}

async function runOne(
  site: GateSite,
  worktree: string,
  check: StrictCheck,
): Promise<{ output: string; fault?: string }> {
  const { settings, signal } = site;
  const { timeoutMs } = check;
  const command = commandOf(check);
  using room = await admitCheck(site, command);
  await using sandbox = await openSandbox(site, worktree);
  site.onActivity?.("checks");
  // Beside the temp folder, which a check may empty.
  const logPath = `${sandbox.temp}.check.log`;
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => rmSync(logPath, { force: true }));
  const shell = { ...sandbox, env: smallEnvironment(sandbox, settings.passEnv) };
  const { exit, timedOut, cpuMs, wallMs } = await runScript(`exec -- ${command}`, shell, {
    logPath,
    timeoutMs,
    signal,
  });
  room.noteSpent({ cpuMs, wallMs });
  const output = await logTail(logPath, OUTPUT_BYTES);
  if (timedOut) return { output, fault: `ran for more than ${formatDuration(timeoutMs)}` };
  return { output, fault: exit === 0 ? undefined : `exited with ${exit}` };
}

/** What gaffer sets for a worktree, and of the user's variables only the basics and those passed by name. */
function smallEnvironment({ env }: Sandbox, passEnv: string[]): Record<string, string> {
  const kept = Object.entries(env).filter(
    ([name, value]) => value !== process.env[name] || INHERITED.test(name) || passEnv.includes(name),
  );
  return { ...Object.fromEntries(kept), [AGENT_VARIABLE]: "1" };
}

async function strayFiles(worktree: string): Promise<string[]> {
  return (await Promise.all([alteredFiles(worktree), untrackedFiles(worktree)])).flat();
}
