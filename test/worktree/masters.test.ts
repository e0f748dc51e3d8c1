import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash, createProject, finish, write } from "../support/project.ts";

/** A project whose install is slow enough to be worth copying. Each worker spoils its own copy. */
async function slowProject(makeMore = "true") {
  const script = ({ task }) => ({ calls: [bash("printf 9 > deps/v"), write(task, "x"), finish("Done.")] });
  const project = await createProject({ files: { "deps.txt": "1", ".gitignore": "deps/\n" }, script });
  const log = join(project.folder, "installs");
  const setup = `sleep 3 && mkdir deps && cp deps.txt deps/v && ln -s v deps/link && ${makeMore} && printf . >> ${log}`;
  const flags = ["--setup", setup, "--setup-input", "deps.txt", "--must-pass", "cmp deps.txt deps/link"];
  const state = join(project.env.HOME, ".local/state/gaffer");
  return Object.assign(project, {
    launch: async (name) => (await project.gaffer("launch", name, "-m", name, ...flags)).exit,
    installs: () => readFileSync(log, "utf8").length,
    masters: () => join(state, readdirSync(state)[0], "masters"),
  });
}

test("worktrees that need one slow install at once get copies, each its own, until the inputs change", async () => {
  await using project = await slowProject();
  expect(await Promise.all(["a", "b", "c"].map(project.launch))).toEqual([0, 0, 0]);
  expect(project.installs()).toBe(1);

  project.commit({ "deps.txt": "2" });
  expect([await project.launch("d"), project.installs()]).toEqual([0, 2]);
  await project.gaffer("clean", "a");
  expect(readdirSync(project.masters())).toEqual([]);
});

test("a master that was touched is not used", async () => {
  await using project = await slowProject();
  await project.launch("a");
  const [key] = readdirSync(project.masters());
  writeFileSync(join(project.masters(), key, "files/deps/v"), "7");
  expect(await Promise.all(["b", "c"].map(project.launch))).toEqual([0, 0]);
  expect(project.installs()).toBeGreaterThan(1);
});

test.each(["pwd > deps/home", 'ln -s "$PWD/deps.txt" deps/home'])(
  "what `%s` ties to a worktree is never copied",
  async (tie) => {
    await using project = await slowProject(tie);
    expect([await project.launch("a"), project.installs()]).toEqual([0, 3]);
    const [key] = readdirSync(project.masters());
    expect(existsSync(join(project.masters(), key, "files"))).toBe(false);
  },
);

test("a master and its copies expire together", async () => {
  await using project = await slowProject();
  await project.launch("a");
  const state = join(project.masters(), "..");
  const records = ["masters/*", "trees"].flatMap((folder) => [
    ...new Bun.Glob(`${folder}/*.products.json`).scanSync({ cwd: state, absolute: true }),
  ]);
  const products = records.map((path) => JSON.parse(readFileSync(path, "utf8")));
  expect(new Set(products.map(({ expiresAt }) => expiresAt)).size).toBe(1);
  for (const [index, path] of records.entries())
    writeFileSync(path, JSON.stringify({ ...products[index], expiresAt: 1 }));
  expect([await project.launch("b"), project.installs()]).toEqual([0, 2]);
});
