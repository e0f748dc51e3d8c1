import { chalkStderr } from "chalk";
import type { OwnEvent } from "../store/events.ts";
import { plain } from "../text.ts";
import { narrate, warn } from "./output.ts";

/** Narrates long work on stderr: under a spinner on a terminal, and else a line for each change. */
export interface Narrator extends Disposable {
  update(text: string): void;
  note(text: string, warning?: boolean): void;
  /** Narrates an event of the run `name`, if it is a change of state or a note. */
  tell(name: string, event: OwnEvent): void;
}

export async function showProgress(): Promise<Narrator> {
  const ora = process.stderr.isTTY && process.stderr.columns > 0 ? (await import("ora")).default : undefined;
  const spinner = ora?.({ discardStdin: false });
  const narrator: Narrator = {
    update(text) {
      if (spinner) spinner.start(plain(text));
      else narrate(plain(text));
    },
    note(text, warning) {
      spinner?.clear();
      if (warning) warn(text);
      else narrate(chalkStderr.dim(plain(text)));
    },
    tell(name, event) {
      if (event.type === "gaffer_state") narrator.update(`${name} ${event.state}`);
      if (event.type === "gaffer_note") narrator.note(event.text, event.warning);
    },
    [Symbol.dispose]: () => void spinner?.stop(),
  };
  return narrator;
}
