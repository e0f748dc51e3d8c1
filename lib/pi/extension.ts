// Runs inside pi. It holds no policy: it asks the driver, and does as it is told.

import {
  type ContextEvent,
  createBashToolDefinition,
  type ExtensionAPI,
  type ExtensionContext,
  type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { createEditTool } from "./edit-tool.ts";
import { type Answer, CHANNEL, type Exchanges, type Question, TOOLS_VARIABLE, type ToolInput } from "./protocol.ts";
import type { ToolSpec } from "./tool.ts";

const IDLE_MS = 5000;
const KEPT_THINKING_CHARACTERS = 400;

export default function gaffer(pi: ExtensionAPI): void {
  let shell: Answer<"start">["shell"] = { env: {}, prefix: "false" };
  let idleTimer: Timer | undefined;
  let allTools: string[] | undefined;

  pi.registerCommand(CHANNEL, { description: "Shows that gaffer's guard is loaded", handler: async () => {} });

  const bash = createBashToolDefinition(process.cwd(), {
    spawnHook: ({ command, cwd }) => ({
      command: `exec ${shell.prefix} bash -c '${command.replaceAll("'", "'\\''")}'`,
      cwd,
      env: shell.env,
    }),
  });
  // One sequential tool puts a reply's calls in order, so that a command sees the edits before it.
  pi.registerTool({ ...bash, executionMode: "sequential" });
  pi.registerTool(createEditTool());

  for (const spec of JSON.parse(process.env[TOOLS_VARIABLE] ?? "[]") as ToolSpec[]) {
    pi.registerTool({
      ...spec,
      label: spec.name,
      parameters: spec.parameters as ToolDefinition["parameters"],
      executionMode: "sequential",
      async execute(_id, input, _signal, _onUpdate, context) {
        const answer = await ask(context, "run", { tool: spec.name, input: input as ToolInput });
        if ("error" in answer) throw new Error(answer.error);
        return { content: [{ type: "text", text: answer.text }], details: undefined };
      },
    });
  }

  pi.on("before_agent_start", async (_event, context) => {
    const answer = await ask(context, "start", {});
    shell = answer.shell;
    allTools ??= pi.getActiveTools();
    pi.setActiveTools(answer.withoutTools ? [] : allTools);
    return { systemPrompt: answer.systemPrompt };
  });

  pi.on("context", async ({ messages }, context) => {
    if (context.signal?.aborted) return undefined;
    clearTimeout(idleTimer);
    idleTimer = setTimeout(returnMemory, IDLE_MS);
    return (await ask(context, "request", {})).condenseThinking ? { messages: condenseThinking(messages) } : undefined;
  });

  pi.on("tool_call", async ({ toolName, input }, context) => {
    const answer = await ask(context, "call", { tool: toolName, input: input as ToolInput });
    if ("refusal" in answer) return { block: true, reason: answer.refusal };
    Object.assign(input, answer.replace);
    return undefined;
  });

  // A small model has forgotten the system prompt by now, and would repeat its last call.
  pi.on("tool_result", ({ toolName, isError, content }) =>
    !isError && ["edit", "write"].includes(toolName)
      ? { content: [...content, { type: "text", text: "If the task is done, call finish." }] }
      : undefined,
  );

  pi.on("turn_end", async ({ toolResults }, context) => {
    if (context.signal?.aborted) return;
    const results = toolResults.map(({ isError }) => ({ failed: isError }));
    if ((await ask(context, "turn", { results })).stop) context.abort();
  });

  // Keeping a provider's cache warm costs money, and a worker is never idle for long.
  pi.on("cache_warming_decision", () => ({ action: "stop" }));
}

async function ask<Kind extends keyof Exchanges>(
  context: ExtensionContext,
  kind: Kind,
  question: Question<Kind>,
): Promise<Answer<Kind>> {
  const answer = await context.ui.input(CHANNEL, JSON.stringify({ kind, question }), { signal: context.signal });
  // pi blocks a call whose hook throws.
  if (answer === undefined) throw new Error("The run was interrupted.");
  return JSON.parse(answer);
}

/** Start-up leaves code that never runs again, and a worker spends most of its life waiting for the model. */
function returnMemory(): void {
  // Another pi may run under Node.
  globalThis.Bun?.shrink?.();
  globalThis.Bun?.gc(true);
}

/** Keeps the latest reply's thinking, and only the conclusion of each earlier one. */
function condenseThinking(messages: ContextEvent["messages"]): ContextEvent["messages"] {
  const latest = messages.findLastIndex(({ role }) => role === "assistant");
  return messages.map((message, index) => {
    if (message.role !== "assistant" || index === latest) return message;
    const content = message.content.map((part) =>
      part.type === "thinking" && part.thinking.length > KEPT_THINKING_CHARACTERS
        ? { ...part, thinking: `...${part.thinking.slice(-KEPT_THINKING_CHARACTERS).toWellFormed()}` }
        : part,
    );
    return { ...message, content };
  });
}
