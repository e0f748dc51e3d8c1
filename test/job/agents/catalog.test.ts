import { expect, test } from "bun:test";
import { renderAgents } from "../../../lib/cli/agent-list.ts";
import { loadAgents } from "../../../lib/job/agents/catalog.ts";
import { scratchFiles } from "../../support/scratch.ts";
import { pinataAgent } from "../jobs.ts";

function load(files, family) {
  const folder = scratchFiles(files);
  return loadAgents({ home: `${folder}/home`, piAgent: `${folder}/home/.pi/agent`, repository: folder }, family);
}
const namesOf = ({ agents }, kind) =>
  [...agents.values()].filter((agent) => agent.kind === kind).map((agent) => agent.name);
const profile = (fields) => `---\nname: p\n${fields}\n---\nBody.`;

test("the presets", () => {
  const catalog = load({});
  expect(namesOf(catalog, "reader")).toEqual(["planner", "researcher", "scout"]);
  expect(namesOf(catalog, "reviewer")).toEqual(["reviewer"]);
  expect(namesOf(catalog, "writer").join(" ")).toBe(
    "architect backend builder debugger devops docs frontend fullstack qa security",
  );
  expect(catalog.agents.get("researcher").requires).toEqual(["brief", "sources"]);
  expect(catalog.unusable.size).toBe(0);
});

test("reads all three formats, as people save them", () => {
  const { agents } = load({
    "home/.pi/agent/pinata/agents/A.MD": `\uFEFF${pinataAgent("a", "workspace: worktree\ntools: [read, Bash]").replaceAll("\n", "\r\n")}`,
    ".pi/pinata/agents/later.md": pinataAgent("later", "access: read\nworkspace: worktree\ntools: [read]"),
    "home/.pi/squad/agents/b.json": {
      name: "b",
      role: "Reader",
      model: "p/m",
      tools: ["read"],
      tags: [],
      prompt: "Read.",
    },
    ".pi/agents/p.md": profile(
      "description: Reviews: code\nacceptanceRole: read-only\ntools: read, Bash\nthinking: high\ncolour: red",
    ),
  });
  expect(agents.get("a")).toMatchObject({
    kind: "writer",
    origin: "personal",
    tools: ["read", "bash"],
    prompt: "You are a.",
  });
  expect(agents.get("later").kind).toBe("reader");
  expect(agents.get("b")).toMatchObject({ kind: "reader", description: "Reader", model: { model: "p/m" } });
  expect(agents.get("p")).toMatchObject({
    kind: "reader",
    description: "Reviews: code",
    tools: ["read"],
    model: { thinking: "high" },
  });
});

test("a definition replaces a preset only for jobs of its own format, and the repository's wins", () => {
  const files = {
    "home/.pi/squad/agents/planner.json": { name: "planner", tools: null, prompt: "" },
    "home/.pi/agent/pinata/agents/docs.md": pinataAgent("docs"),
    ".pi/pinata/agents/docs.md": pinataAgent("docs"),
  };
  const origins = (family) => ["planner", "docs"].map((name) => load(files, family).agents.get(name).origin);
  expect(origins("pinata")).toEqual(["preset", "repository"]);
  expect(origins("squad")).toEqual(["personal", "preset"]);
});

test.each([
  ["Remove bash", "planner", { "x.md": pinataAgent("planner", "workspace: live-readonly\ntools: [read, Write]") }],
  ["duplicate key", "planner", { "x.md": pinataAgent("planner", "workspace: live-readonly\nworkspace: worktree") }],
  ["invalid front matter", "planner", { "x.md": pinataAgent("planner", "tools: [read") }],
  ["no front matter", "planner", { "planner.md": "Plan well." }],
  ["Two files", "x", { "x.md": pinataAgent("x"), "y.md": pinataAgent("x") }],
  ["preset's name", "scout", { "x.md": pinataAgent("scout") }],
  ["Spell it model", "p", { "../../agents/p.md": profile("acceptanceRole: writer\nModel: p/m") }],
])("a faulty definition makes its name unusable: %s", (reason, name, files) => {
  const catalog = load(
    Object.fromEntries(Object.entries(files).map(([file, text]) => [`.pi/pinata/agents/${file}`, text])),
  );
  expect(catalog.agents.has(name)).toBe(false);
  expect(catalog.unusable.get(name)).toContain(reason);
});

test("the listing has a line for each agent, without terminal escapes", () => {
  const listing = renderAgents(
    load({
      ".pi/squad/agents/a.json": { name: "a", description: "\u001b[2JHi", prompt: "" },
      ".pi/squad/agents/z.json": "{",
    }),
  ).split("\n");
  expect(listing).toHaveLength(16);
  expect(listing[0]).toBe("a           writer    repository  Hi");
  expect(listing[15]).toStartWith("z cannot be used: ");
});
