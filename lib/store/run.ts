import { appendFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describeError, UserError } from "../errors.ts";
import type { Lock } from "../process/lock.ts";
import { type Mark, newMark } from "../process/marks.ts";
import { type EventLog, type OwnEvent, openEventLog } from "./events.ts";
import { listFolder, replaceFile, writeRecord } from "./files.ts";
import { type Activity, type Conclusion, type Outcome, type RunResult, totalUsage } from "./result.ts";
import { earlierRunsFolder, type Progress, type RunFiles, runFiles, writeResult } from "./run-files.ts";
import { recordDeath } from "./run-status.ts";
import { noteActivity } from "./timeline.ts";
import type { Workspace } from "./workspace.ts";

const STOP_POLL_MS = 100;

/** Thrown, or given as an abort reason, to end a run with an outcome other than ERROR. */
export class Ending extends Error {
  constructor(
    readonly outcome: Outcome,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export function conclusionOf(error: unknown): Conclusion {
  if (error instanceof Ending) return { outcome: error.outcome, summary: error.message, hint: error.hint };
  if (error instanceof UserError) return { outcome: "ERROR", summary: error.message, hint: error.hint };
  return { outcome: "ERROR", summary: describeError(error) };
}

/** The writer of `out-<name>/` for one run, of a unit or of a whole job. It owns the name's lock until `finish`. */
export class Run {
  readonly files: RunFiles;
  readonly number: number;
  readonly mark: Mark = newMark();
  readonly usage = totalUsage([]);
  /** Told of each of gaffer's own events. */
  listener?: (event: OwnEvent) => void;

  readonly #startedAt = Date.now();
  readonly #abort = new AbortController();
  readonly #time: RunResult["time"] = {};
  readonly #warnings: string[] = [];
  readonly #log: EventLog;
  readonly #lock: Lock;
  readonly #stopWatch: Timer;
  #state = "";
  #restart?: string;
  #activity: Activity = "setup";
  #activitySince = this.#startedAt;
  #finished = false;

  private constructor(
    workspace: Workspace,
    readonly name: string,
    lock: Lock,
  ) {
    this.#lock = lock;
    this.files = runFiles(workspace, name);
    this.number = archiveCurrentRun(workspace, name) + 1;
    mkdirSync(this.files.inbox, { recursive: true, mode: 0o700 });
    this.#log = openEventLog(this.files.events);
    this.setState("STARTING");
    this.#stopWatch = setInterval(() => {
      if (existsSync(this.files.stop)) this.abort(new Ending("CANCELLED", "Stopped on request."));
    }, STOP_POLL_MS);
  }

  /** Files away the last run and starts the next. `lock` is the one at `unitLockPath`. */
  static async open(workspace: Workspace, name: string, lock: Lock): Promise<Run> {
    try {
      await recordDeath(workspace, name);
      return new Run(workspace, name, lock);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** Aborted by `gaffer stop` and by `abort`. The first reason wins. */
  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get state(): string {
    return this.#state;
  }

  abort(reason: unknown): void {
    this.#abort.abort(reason);
  }

  /** A change that a monitor reports. */
  setState(state: string): void {
    if (state === this.#state) return;
    this.#state = state;
    this.saveProgress();
    this.#write(() => appendFileSync(this.files.state, `${new Date().toISOString()} ${state}\n`));
    this.emit({ type: "gaffer_state", state });
  }

  /** Names the command that goes on if this process dies. */
  setRestart(command: string): void {
    this.#restart = command;
    this.saveProgress();
  }

  setActivity(activity: Activity): void {
    if (activity === this.#activity) return;
    this.#countTime();
    this.#activity = activity;
    this.#write(() => noteActivity(this.files, activity));
    this.saveProgress();
    this.emit({ type: "gaffer_activity", activity });
  }

  note(text: string): void {
    this.emit({ type: "gaffer_note", text });
  }

  /** A note that is repeated in the result. */
  warn(text: string): void {
    this.#warnings.push(text);
    this.emit({ type: "gaffer_note", text, warning: true });
  }

  /** Takes an event of another run, which works for this one, as its own. */
  repeat(event: OwnEvent): void {
    if (event.type === "gaffer_state") this.setState(event.state);
    else if (event.type === "gaffer_activity") this.setActivity(event.activity);
    else if (event.type === "gaffer_note" && event.warning) this.warn(event.text);
    else this.emit(event);
  }

  emit(event: OwnEvent): void {
    this.record(event);
    this.listener?.(event);
  }

  record(event: { type: string }): void {
    this.#write(() => this.#log.append(event));
  }

  saveProgress(): void {
    const progress: Progress = {
      run: this.number,
      pid: process.pid,
      mark: this.mark,
      startedAt: this.#startedAt,
      state: this.#state,
      activity: this.#activity,
      restart: this.#restart,
      usage: this.usage,
    };
    this.#write(() => writeRecord(this.files.progress, progress));
  }

  markVerified(commit: string): void {
    replaceFile(this.files.verified, `${commit}\n`);
  }

  /** Writes the one outcome, and frees the name. */
  finish(conclusion: Conclusion): RunResult {
    using _lock = this.#lock;
    clearInterval(this.#stopWatch);
    this.#countTime();
    this.#write(() => appendFileSync(this.files.state, `${new Date().toISOString()} DONE ${conclusion.outcome}\n`));
    this.emit({ type: "gaffer_result", outcome: conclusion.outcome, summary: conclusion.summary });
    this.#finished = true;
    this.#log.close();
    const result: RunResult = {
      unit: this.name,
      run: this.number,
      ...conclusion,
      startedAt: this.#startedAt,
      endedAt: Date.now(),
      usage: this.usage,
      time: this.#time,
      warnings: this.#warnings,
    };
    writeResult(this.files, result);
    return result;
  }

  #countTime(): void {
    const now = Date.now();
    this.#time[this.#activity] = (this.#time[this.#activity] ?? 0) + now - this.#activitySince;
    this.#activitySince = now;
  }

  /** Writes come from timers and streams, where a throw (a full disk) would skip the clean-up. */
  #write(action: () => void): void {
    try {
      if (!this.#finished) action();
    } catch (error) {
      this.abort(error);
    }
  }
}

/** Returns the number of the last run, or 0. */
function archiveCurrentRun(workspace: Workspace, name: string): number {
  const earlier = earlierRunsFolder(workspace, name);
  const last = Math.max(0, ...listFolder(earlier).map(Number).filter(Number.isInteger));
  const { folder } = runFiles(workspace, name);
  if (!existsSync(folder)) return last;
  mkdirSync(earlier, { recursive: true, mode: 0o700 });
  renameSync(folder, join(earlier, String(last + 1)));
  return last + 1;
}
