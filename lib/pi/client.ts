import { execa, type ResultPromise } from "execa";
import { UserError } from "../errors.ts";
import { recordParser } from "../process/json-lines.ts";
import type { PiEvent } from "./events.ts";
import type { PiCommand } from "./program.ts";
import { type Answerer, CHANNEL, type Exchanges } from "./protocol.ts";

export interface PiOptions {
  command: PiCommand;
  cwd: string;
  env: Record<string, string>;
  /** Rejects every pending request. */
  signal: AbortSignal;
  answerer: Answerer;
  onEvent(event: PiEvent): void;
  /** Something that the log should show: a stray line, a cancelled dialog. */
  onNote(text: string): void;
  /** pi died, or one of the callbacks above threw. */
  onFailure(error: unknown): void;
}

export class PiExit extends Error {
  constructor(
    /** The exit code, or the signal's name. */
    readonly code: string,
    stderr: string,
  ) {
    super(`pi exited (${code})${stderr ? `: ${stderr}` : "."}`);
  }
}

const DIALOGS = ["select", "confirm", "input", "editor"];
const KEPT_STDERR_CHARACTERS = 1500;
const SHUTDOWN_MS = 2000;

/** One pi process in RPC mode. */
export class Pi implements AsyncDisposable {
  readonly #child: ResultPromise<{ buffer: false; reject: false }>;
  readonly #exited: Promise<void>;
  readonly #pending = new Map<string, PromiseWithResolvers<unknown>>();

  #stderr = "";
  #closing = false;
  #hasSpoken = false;
  #lastId = 0;

  constructor(private readonly options: PiOptions) {
    const { command, cwd, env, signal, onNote, onFailure } = options;
    // Detached, so that Ctrl-C reaches only the driver, which then ends pi in order.
    const settings = {
      cwd,
      env: { ...env, ...command.variables },
      extendEnv: false,
      detached: true,
      buffer: false,
      reject: false,
    } as const;
    try {
      this.#child = execa(command.program, command.args, { ...settings, forceKillAfterDelay: SHUTDOWN_MS });
    } catch {
      // Under Bun, execa throws an error of its own in place of the system's.
      command.onStillborn?.();
      throw new UserError(
        `The system could not start ${command.program}.`,
        "Try again, or look into it with: gaffer doctor",
      );
    }

    const records = recordParser<PiEvent>(
      (event) => void this.#receive(event).catch(onFailure),
      (line) => onNote(`pi printed: ${line}`),
    );
    this.#child.stdout.on("data", records.push);
    this.#child.stdin.on("error", () => {}); // Its exit says more than a broken pipe does.
    this.#child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR_CHARACTERS);
    });
    signal.addEventListener("abort", () => {
      for (const request of this.#pending.values()) request.reject(signal.reason);
    });
    this.#exited = this.#watchExit();
  }

  /** Sends a command and returns its response's data. */
  async request<Data = void>(command: { type: string; [field: string]: unknown }): Promise<Data> {
    this.options.signal.throwIfAborted();
    const id = String(++this.#lastId);
    const response = Promise.withResolvers<unknown>();
    this.#pending.set(id, response);
    this.#send({ ...command, id });
    return (await response.promise.finally(() => this.#pending.delete(id))) as Data;
  }

  /** SIGTERM lets pi end its running command and free its lock files, which SIGKILL would leave for the next start. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing = true;
    this.#child.kill("SIGTERM");
    await this.#exited;
  }

  async #receive(event: PiEvent): Promise<void> {
    if (this.#closing) return;
    this.#hasSpoken = true;
    this.options.onEvent(event);
    if (event.type === "response") {
      const request = this.#pending.get(event.id ?? "");
      if (event.success) request?.resolve(event.data);
      else
        request?.reject(
          new UserError(`pi refused ${event.command}: ${event.error}`, "Look into it with: gaffer doctor"),
        );
    } else if (event.type === "extension_ui_request" && event.title === CHANNEL) {
      const { kind, question } = JSON.parse(event.placeholder ?? "") as { kind: keyof Exchanges; question: never };
      const answer = await this.options.answerer[kind](question);
      this.#send({ type: "extension_ui_response", id: event.id, value: JSON.stringify(answer) });
    } else if (event.type === "extension_ui_request" && DIALOGS.includes(event.method)) {
      this.#send({ type: "extension_ui_response", id: event.id, cancelled: true });
      this.options.onNote(`Cancelled a dialog that an extension opened: ${event.title}`);
    }
  }

  #send(record: object): void {
    this.#child.stdin.write(`${JSON.stringify(record)}\n`);
  }

  /** Not execa's promise alone, which waits for every process that inherited pi's pipes. */
  async #watchExit(): Promise<void> {
    const process = this.#child.nodeChildProcess;
    await Promise.race([this.#child, new Promise((resolve) => process.once("exit", resolve))]);
    if (this.#closing) return;
    await Promise.race([this.#child, Bun.sleep(100)]);
    if (!this.#hasSpoken && !process.exitCode) this.options.command.onStillborn?.();
    const stderr = Bun.stripANSI(this.#stderr)
      .replace(/^Warning: No project session.*\n/m, "")
      .trim();
    this.options.onFailure(new PiExit(String(process.exitCode ?? process.signalCode), stderr));
  }
}
