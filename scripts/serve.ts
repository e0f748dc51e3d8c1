#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { chalkStderr } from "chalk";
import type { BoardAddress } from "../lib/board/addresses.ts";
import { defineCommand, runCommand } from "../lib/cli/command.ts";
import { narrate, print, table, warn } from "../lib/cli/output.ts";
import { scriptPath } from "../lib/cli/verbs.ts";
import { bunCommand } from "../lib/process/bun-command.ts";
import { resetBoard } from "../lib/store/board.ts";
import { openWorkspace } from "../lib/store/workspace.ts";

export const command = defineCommand({
  name: "serve",
  usage: "",
  details: "Whoever has the printed address can run code as you. It serves until Ctrl-C; runs go on without it.",
  example: "gaffer serve --host 0.0.0.0",
  flags: {
    port: { placeholder: "N", help: "0 takes any free one (default: the same for a repository each time)" },
    host: { placeholder: "ADDRESS", help: "listen here; 0.0.0.0 is every network (default 127.0.0.1)" },
    url: { placeholder: "URL", help: "the address of your HTTPS proxy, which a phone needs for notifications" },
    reset: { help: "sign every browser out, and end its notifications" },
  },
  async run({ flags }) {
    const { parseHosting } = await import("../lib/board/hosting.ts");
    const hosting = parseHosting(flags);
    const workspace = openWorkspace();
    const { cancelOnSignals } = await import("../lib/cli/signals.ts");
    const { serveBoard } = await import("../lib/board/server.ts");
    const { renderUnicodeCompact } = await import("uqr");
    if (flags.reset) {
      resetBoard(workspace);
      narrate("Every browser is signed out.");
    }

    const onListening = (addresses: BoardAddress[], token: string): void => {
      const links = addresses.map(({ kind, origin }) => ({ kind, link: `${origin}/?token=${token}` }));
      print(table(links.map(({ kind, link }) => [`${kind}:`, link])));
      const forPhone = links.findLast(({ kind }) => kind !== "Local");
      // Its own colours, since a light terminal would show the code inverted.
      const code = forPhone && chalkStderr.whiteBright.bgBlack(renderUnicodeCompact(forPhone.link, { border: 2 }));
      narrate(code ?? "For a phone, add --host or --url.");
      if (links.some(({ kind }) => kind === "LAN")) warn("On the LAN the token travels unencrypted.");
    };
    const scriptCommand = (verb: string, ...args: string[]): string[] => bunCommand(scriptPath(verb), ...args);
    await serveBoard(workspace, { ...hosting, signal: cancelOnSignals(), scriptCommand, onListening, warn });
    return 0;
  },
});

if (import.meta.main) await runCommand(command);
