import { execFileSync } from "node:child_process";
import { describeProblem } from "../../lib/config/problems.ts";
import { readJob } from "../../lib/job/read.ts";
import { scratchFiles } from "../support/scratch.ts";

export const SEED = { seed: 20270104, numRuns: 100 };

export const scout = (id, fields) => ({ id, agent: "scout", task: "Look.", ...fields });
export const reviewer = (id, of, fields) => ({
  id,
  agent: "reviewer",
  task: "Judge.",
  reviewOf: of,
  after: [of],
  ...fields,
});
export const builder = (id, fields) => ({
  id,
  agent: "builder",
  task: "Build.",
  ownership: [id],
  checks: [{ id: "test", argv: ["true"] }],
  ...fields,
});
export const jobOf = (tasks, fields) => ({ approval: "Go ahead.", tasks, ...fields });

/** Reads `job` in a scratch repository that holds `files`. Those under home/ are the user's. */
export function read(job, files = {}, options = {}) {
  const folder = scratchFiles({ "job.json": job, ...files });
  execFileSync("git", ["init", "--quiet", folder], { env: { PATH: process.env.PATH, HOME: folder } });
  return readJob("job.json", {
    home: `${folder}/home`,
    piAgent: `${folder}/home/.pi/agent`,
    currentDir: folder,
    ...options,
  });
}

/** The error of a job that must be refused. */
export function refusal(...parameters) {
  return read(...parameters).then(
    () => Promise.reject(new Error("The job was accepted.")),
    (error) => error,
  );
}

export async function problemsOf(...parameters) {
  const error = await refusal(...parameters);
  if (!error.problems) throw error;
  return error.problems.map(describeProblem);
}

export function pinataAgent(name, fields = "workspace: live-readonly\ntools: [read]") {
  return `---\nschemaVersion: 1\nname: ${name}\ndescription: Does things\n${fields}\n---\nYou are ${name}.\n`;
}
