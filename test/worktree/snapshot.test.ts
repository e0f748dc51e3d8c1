import { expect, test } from "bun:test";
import { tryGit } from "../../lib/git/git.ts";
import { snapshotCheckout } from "../../lib/worktree/checkout-range.ts";
import { createProject } from "../support/project.ts";

test("a snapshot holds uncommitted work, but no untracked credentials", async () => {
  await using project = await createProject({ files: { ".npmrc": "tracked" } });
  project.write({
    ".npmrc": "edited",
    "new.txt": "",
    ".env.example": "",
    ".env": "secret",
    "deploy/key.pem": "secret",
    "server.key": "secret",
    ".envrc": "secret",
    id_ecdsa: "secret",
  });
  const changed = project.git("diff", "--name-only", "HEAD", await snapshotCheckout(project.root));
  expect(changed.split("\n")).toEqual([".env.example", ".npmrc", "new.txt"]);
});

test("git that exits without reading its input is only a failed command", async () => {
  expect((await tryGit("/", ["no-such-verb"], { input: "x".repeat(2 ** 22) })).exit).toBe(1);
});
