import { expect, test } from "bun:test";
import { bash, createProject, edit, finish, inOrder, write } from "../support/project.ts";

const LAUNCH = ["launch", "u", "-m", "Change it.", "--verify", "true", "--land"];
const INSERT = edit("a.txt", "one", "one\ntwo");

test("an edit that is repeated, in one reply or the next, is made once, and finish is asked for", async () => {
  await using project = await createProject({ script: inOrder([INSERT, INSERT], [INSERT, finish("Added it.")]) });
  await project.gaffer(...LAUNCH);
  expect(project.read("a.txt")).toBe("one\ntwo\n");
  expect(project.requests).toHaveLength(2);
  expect(project.requests[1].news).toMatch(/call finish[\s\S]*already made this edit/);
});

test("an edit is made again once the file has changed", async () => {
  const script = inOrder([INSERT, bash("echo one > a.txt"), INSERT, finish("Added it.")]);
  await using project = await createProject({ script });
  await project.gaffer(...LAUNCH);
  expect(project.read("a.txt")).toBe("one\ntwo\n");
});

test("an edit that misses shows the file, if the worker may change it and can safely write it anew", async () => {
  const files = { "a.txt": "one\n", "big.txt": "bulk\n".repeat(1000), "dos.txt": "dos\r\n", "other.txt": "private\n" };
  const misses = Object.keys(files).map((path) => edit(path, "absent", "two"));
  await using project = await createProject({
    files,
    script: inOrder(misses, [write("a.txt", "two\n"), finish("Changed it.")]),
  });
  await project.gaffer(...LAUNCH, "--own", "a.txt", "--own", "big.txt", "--own", "dos.txt");
  const { news } = project.requests[1];
  expect(news).toContain('<file path="a.txt">\none\n</file>');
  expect(news).not.toMatch(/bulk|private|path="dos|call finish/);
  expect(project.read("a.txt")).toBe("two\n");
});

test("a miss after an edit that worked shows the file as it now is, and offers finish", async () => {
  const script = inOrder([INSERT, edit("a.txt", "absent", "three")], [finish("Added it.")]);
  await using project = await createProject({ script });
  await project.gaffer(...LAUNCH);
  expect(project.requests[1].news).toContain("one\ntwo\n</file>\n\nIf the task is done, call finish.");
});

const FINISH_AS_TEXT = { text: '<finish summary="Added it." status="done" />' };

test("a finish that is written as text ends a worker whose calls worked", async () => {
  await using project = await createProject({ script: inOrder([INSERT], FINISH_AS_TEXT) });
  await project.gaffer(...LAUNCH);
  expect(project.result("u")).toMatchObject({ outcome: "VERIFIED", summary: "Added it.", usage: { turns: 2 } });
});

test("after a failed edit no finish counts, and the worker is told why", async () => {
  const miss = edit("a.txt", "absent", "two");
  const script = inOrder([miss, finish("Added it.")], FINISH_AS_TEXT, [INSERT, finish("Really added it.")]);
  await using project = await createProject({ script });
  await project.gaffer(...LAUNCH);
  expect(project.requests[1].news).toContain("your edit call failed");
  expect(project.requests[2].news).toContain("as text");
  expect(project.result("u")).toMatchObject({ summary: "Really added it.", usage: { rounds: 0 } });
});
