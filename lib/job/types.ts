import type { Edit } from "../config/edits.ts";
import type { Problem } from "../config/problems.ts";
import type { THINKING_LEVELS } from "../config/setting-table.ts";
import type { StrictCheck } from "../store/units.ts";

/**
 * A validated plan, whatever file it came from: sweeps are expanded, aliases resolved and settings layered.
 * It is plain JSON, so a run can save it and resume without reading the file again.
 */
export interface Job {
  /** The file's name without its extension, reduced to lower-case letters, digits and hyphens. */
  name: string;
  format: "gaffer" | "squad-plan" | "squad-spec";
  /** The job file, as an absolute path. */
  path: string;
  /** The root of the checkout to work on. Every path in a task is relative to it. */
  repository: string;
  /** What the whole job is for. Only pi-squad's files have one. */
  goal?: string;
  /** The user's own words that allow the job to write. */
  approval?: string;
  /** For every task's prompt. */
  instructions: string[];
  /** In the file's order. Ids are unique, and `after` is closed and acyclic. Empty only if `needsPlanner`. */
  tasks: Task[];
  /** The file gave only a goal: run `plannerTask(job)`, then go on with `withPlan(job, brief)`. */
  needsPlanner: boolean;
  /** Every usable agent by name, which includes each task's. */
  agents: Record<string, Agent>;
  config: JobConfig;
  /** Run on the combined tree before the base moves. */
  integratedChecks: StrictCheck[];
  /** When the job must end, in ms since the epoch. */
  deadlineAt?: number;
  /** Only for a strict spec. */
  spec?: StrictSpec;
  /** Worth telling the user, but no reason to refuse the job. */
  warnings: Problem[];
}

/** A writer changes files, a reader reports, and a reviewer gives a verdict on one patch. */
export type TaskKind = "reader" | "writer" | "reviewer";

export interface Task {
  /** Safe in a file or branch name, and unique even where letter case is ignored. */
  id: string;
  /** Where the file declares it, as in `tasks[2]`. The tasks of one sweep share it. */
  field: string;
  /** A few words for people: pi-squad's title, or a sweep's item. */
  title?: string;
  /** A key of `Job.agents`. */
  agent: string;
  kind: TaskKind;
  prompt: string;
  acceptance: string[];
  instructions: string[];
  /** Background text for the prompt. */
  context: string[];
  /** Files whose content goes into the prompt. */
  read: string[];
  /** Tasks that must succeed first, and whose results enter the prompt. */
  after: string[];
  /** Only what the task itself asks for; `modelCandidates` gives what to run. */
  model: ModelChoice;
  /** Only what the task itself asks for; `taskLimits` gives what to enforce. */
  limits: Partial<TaskLimits>;
  /**
   * Literal paths, not globs, each with everything below it (see `isWithin`). No other writer that could run at the same
   * time declares any of them. Absent on a writer that may change anything, and so may collide with others.
   */
  ownership?: string[];
  /** Writers only. All within `ownership`. A worker is called only if one does not apply, or a check fails. */
  edits: Edit[];
  /** Writers only. Each must pass, whatever the base does. */
  checks: StrictCheck[];
  /** Writers only. Shell commands that may fail as they do on the base, but no worse. */
  verify: string[];
  /** Writers only. With one, the task may land although nothing checks it. */
  noChecksReason?: string;
  /** Each must pass, and leave the tree as it was. */
  evidenceChecks: StrictCheck[];
  /** Present exactly when `kind` is `reviewer`. */
  review?: ReviewTarget;
  /** Present on a pi-squad QA task: the direct dependencies to fix, before a retest, if its verdict is a failure. */
  qaOf?: string[];
  /** Start from a fork of the coordinator's conversation, if one was given. */
  inheritContext: boolean;
  /** Ids from `StrictSpec.artifacts`. */
  artifactRefs: string[];
}

export type ReviewTarget =
  /** A writer, which is also in `after`. */
  | { type: "task"; id: string }
  /** The changes since a revision; `HEAD` means the uncommitted work. */
  | { type: "base"; revision: string }
  | { type: "pr"; number: number };

export interface Agent {
  name: string;
  description: string;
  kind: TaskKind;
  /** The standing instructions, ahead of each task. */
  prompt: string;
  /** pi's tool names, without `finish`. Only a writer has bash, edit or write. Others may name an extension's tools. */
  tools: string[];
  /** Fields that `finish` must carry. */
  requires: ("brief" | "sources")[];
  model: ModelChoice;
  fallbacks: ModelChoice[];
  origin: "preset" | "personal" | "repository";
  /** The file that defines it. */
  path: string;
}

export type Thinking = (typeof THINKING_LEVELS)[number];

/** Values for pi's `--model` and `--thinking`. What is absent is left to the next layer. */
export interface ModelChoice {
  model?: string;
  thinking?: Thinking;
}

export interface JobConfig {
  /** By agent name, or `default`. */
  models: Record<string, ModelChoice>;
  fallbacks: Record<string, ModelChoice[]>;
  limits: JobLimits;
  /** A shell command for each writer's worktree; false for none; absent for gaffer's usual set-up. */
  setup?: string | false;
  passEnv: string[];
  /** Whether workers start from the checkout's uncommitted work. */
  includeUncommitted: boolean;
  /** With `required`, validation has made sure that every writer has a reviewer. */
  reviewPolicy: "optional" | "required";
  /** With false, a task that has dependencies waits for the user even when they are done. */
  autoUnblock: boolean;
}

export interface TaskLimits {
  taskMs: number;
  maxTurns: number;
  maxToolCalls: number;
  /** Rounds of repair after a rejected review or a failed QA task. */
  repairs: number;
  costUsd?: number;
}

/** Here `costUsd` caps the sum over all tasks. */
export interface JobLimits extends TaskLimits {
  concurrency: number;
  jobMs: number;
}

/** A strict spec, which every worker must receive whole (see attestation.ts). */
export interface StrictSpec {
  /** The file's exact content. */
  text: string;
  sha256: string;
  /** Whether the caller supplied that hash. If not, the spec may be checked but should not be run. */
  hashConfirmed: boolean;
  /** Their sizes and hashes were right when the spec was read. */
  artifacts: Artifact[];
}

export interface Artifact {
  id: string;
  /** Absolute. */
  path: string;
  sha256: string;
  bytes: number;
  purpose: string;
  mediaType?: string;
}

/** The user's folders, where agents and settings are looked up. */
export interface UserFolders {
  home: string;
  /** pi's own: `~/.pi/agent`, unless a variable moves it. */
  piAgent: string;
}

export interface Folders extends UserFolders {
  repository: string;
}
