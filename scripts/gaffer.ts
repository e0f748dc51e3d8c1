#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { type Command, runCommand } from "../lib/cli/command.ts";
import { print, printError, table } from "../lib/cli/output.ts";
import { scriptPath, VERBS } from "../lib/cli/verbs.ts";
import { UserError } from "../lib/errors.ts";
import manifest from "../package.json";

const [verb = "--help", ...rest] = process.argv.slice(2);
const [topic] = rest;

if (Object.hasOwn(VERBS, verb)) {
  await runCommand(await load(verb), rest);
} else if (verb === "help" && topic && Object.hasOwn(VERBS, topic)) {
  await runCommand(await load(topic), ["--help"]);
} else if (["--help", "-h", "help"].includes(verb)) {
  print(`${manifest.description}.\n\nUsage: gaffer <verb> [--help]\n\n${table(Object.entries(VERBS), "  ")}`);
  print('\nExample:\n  gaffer launch typo -m "Fix the typo in README.md" --verify "npm test" --land');
} else if (verb === "--version") {
  print(manifest.version);
} else {
  printError(
    new UserError(`There is no verb ${JSON.stringify(verb)}.`, `Use one of: ${Object.keys(VERBS).join(", ")}.`),
  );
  process.exitCode = 1;
}

async function load(name: string): Promise<Command> {
  return (await import(scriptPath(name))).command;
}
