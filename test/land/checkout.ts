import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFiles } from "../support/scratch.ts";

/** A file's content, a link's target, or null for no file. */
type Files = Record<string, string | Buffer | { link: string } | null>;

/** A repository on `main`, with a workspace beside it, that lasts as long as the test. */
export function checkout(files: Files = {}) {
  const folder = scratchFiles();
  const root = join(folder, "repo");
  mkdirSync(root);
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: "1" };

  const git = (...args: string[]) => {
    const { success, stdout, stderr } = Bun.spawnSync(["git", ...args], { cwd: root, env });
    if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.toString().trimEnd();
  };
  const write = (changes: Files) => {
    for (const [name, content] of Object.entries(changes)) {
      const path = join(root, name);
      rmSync(path, { recursive: true, force: true });
      if (content === null) continue;
      mkdirSync(dirname(path), { recursive: true });
      if (typeof content === "object" && "link" in content) symlinkSync(content.link, path);
      else writeFileSync(path, content);
    }
  };
  const commit = (changes: Files) => {
    write(changes);
    git("add", "--force", "--all");
    git("commit", "--quiet", "--allow-empty", "-m", "Change");
    return git("rev-parse", "HEAD");
  };

  git("init", "--quiet", "-b", "main");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  const from = commit(files);
  /** A commit on top of `main`, which stays where it is. */
  const propose = (changes: Files) => {
    const proposed = commit(changes);
    git("reset", "--quiet", "--hard", "HEAD^");
    return proposed;
  };
  const workspace = { root, gitDir: join(root, ".git"), home: join(folder, "home"), work: join(folder, "work") };
  return { root, workspace, from, git, write, propose, read: (name: string) => Bun.file(join(root, name)).text() };
}
