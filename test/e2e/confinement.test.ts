import { describe, expect, test } from "bun:test";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findConfiner } from "../../lib/process/confinement.ts";
import { programsFolder } from "../../lib/process/machine.ts";
import { landingProject, VERIFY } from "../land/project.ts";
import { bash, finish, inOrder } from "../support/project.ts";

const confiner = await findConfiner();

/**
 * A project with a careless script, as a build step may be, that writes where it should not and where it may. It notes
 * in the home which writes worked.
 */
async function carelessProject() {
  const project = await landingProject();
  const linked = join(project.folder, "linked");
  project.git("worktree", "add", "-q", "--detach", linked);
  await project.verified("neighbour");
  const append = (path) => `echo "# more" >> '${path}'`;
  const writes = {
    primary: append(join(project.root, "a.txt")),
    "user's worktree": append(join(linked, "a.txt")),
    "other unit": append(join(project.unit("neighbour").worktree, "a.txt")),
    "run files": append(join(project.work, "out-neighbour/verify.ok")),
    config: "git config careless.was here",
    hooks: append(join(project.root, ".git/hooks/pre-push")),
    "new ref": "git update-ref refs/heads/careless HEAD",
    "other ref": "git update-ref refs/heads/fix/pi-neighbour main",
    "compiled programs": `touch -c '${programsFolder()}'`,
    cache: 'mkdir -p "$HOME/.cache" && touch "$HOME/.cache/package"',
    temp: "mktemp",
    worktree: "touch scratch && rm scratch",
  };
  const lines = Object.entries(writes).map(([name, command]) => `(${command}) > /dev/null 2>&1 && echo "${name}"`);
  const script = join(project.env.HOME, "careless.sh");
  writeFileSync(script, `{\n${lines.join("\n")}\n} >> "$HOME/worked"\n`);
  const worked = async () => [...new Set((await Bun.file(join(project.env.HOME, "worked")).text()).trim().split("\n"))];
  return Object.assign(project, { careless: 'sh "$HOME/careless.sh"', worked, everything: Object.keys(writes) });
}

const ALLOWED = ["cache", "temp", "worktree"];

describe.skipIf(!confiner)("confined", () => {
  test("the worker's shell writes only to its worktree, caches and temp, and can still commit", async () => {
    await using project = await carelessProject();
    const commit = "touch a && git add a && git commit -qm 'By the worker'";
    project.script = inOrder([bash(`${project.careless}; ${commit}`), finish("Done")]);
    expect((await project.gaffer("launch", "a", "-m", "Build", ...VERIFY, "--land")).exit).toBe(0);
    expect(await project.worked()).toEqual(ALLOWED);
    expect(project.subjects()).toEqual(["By the worker", "Start"]);
    expect(project.result("a").warnings).toEqual([]);
  });

  test.each(["--must-pass", "--setup"])("so does what %s runs, in a launch and in a landing", async (flag) => {
    await using project = await carelessProject();
    await project.verified("a", undefined, flag, project.careless);
    expect(await project.worked()).toEqual(ALLOWED);

    writeFileSync(join(project.env.HOME, "worked"), "");
    expect((await project.land("neighbour", flag, project.careless)).exit).toBe(0);
    expect(await project.worked()).toEqual(ALLOWED);
  });

  test("doctor names the tool", async () => {
    await using project = await landingProject();
    expect((await project.gaffer("doctor")).stdout).toContain(confiner);
  });
});

describe("not confined", () => {
  async function expectReport(project, ...flags) {
    project.script = inOrder([bash(`${project.careless}; touch a`), finish("Done")]);
    await project.gaffer("launch", "a", "-m", "Build", ...VERIFY, ...flags);
    expect(await project.worked()).toEqual(project.everything);
    const [warning] = project.result("a").warnings;
    for (const name of ["a.txt", ".git/config", ".git/hooks", "refs/heads/careless"]) expect(warning).toContain(name);
    expect(project.read("a.txt")).toBe("one\n# more\n");
    expect(existsSync(join(project.root, ".git/hooks/pre-push"))).toBe(true);
  }

  test("with --unconfined, outside changes are reported and never reverted", async () => {
    await using project = await carelessProject();
    await expectReport(project, "--unconfined");
  });

  test("the same where the tool is installed but does not work", async () => {
    await using project = await carelessProject();
    for (const tool of ["bwrap", "sandbox-exec"]) {
      writeFileSync(join(project.env.HOME, "bin", tool), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    }
    await expectReport(project);
    expect((await project.gaffer("doctor")).stdout).toMatch(/reported/);
  });
});
