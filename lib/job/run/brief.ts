import { diffstat, patchBetween } from "../../git/commits.ts";
import type { TaskRecord } from "../../store/jobs.ts";
import { describeFinding, type WorkerReport } from "../../store/result.ts";
import { paragraphs, shareOut } from "../../text.ts";
import type { StrictSpec, Task } from "../types.ts";
import { type Attachments, PATCH_CHARACTERS } from "./attachments.ts";
import type { Ledger } from "./ledger.ts";
import type { ReviewSubject } from "./review-target.ts";
import { checksOf } from "./unit-settings.ts";

export interface Materials {
  attachments: Attachments;
  subject?: ReviewSubject;
  /** The output of a reader's or reviewer's evidence checks. */
  evidence?: string;
}

const RESULTS_CHARACTERS = 48_000;

/** A task's first message. It starts with the task, whose first line may become a commit's subject. */
export async function briefFor(ledger: Ledger, task: Task, materials: Materials): Promise<string> {
  const { attachments, subject, evidence } = materials;
  const { goal, instructions, spec, approval } = ledger.plan.job;
  return paragraphs(
    task.prompt,
    list("Acceptance criteria", task.acceptance),
    list("Instructions", [...instructions, ...task.instructions]),
    list("Background", task.context),
    list("These checks will be run for you", commandsOf(task)),
    task.kind === "writer" && approval && `The user allowed this job in these words: ${approval}`,
    spec ? specSection(spec, task, attachments) : goal && `It is one part of this goal: ${goal}`,
    resultsFor(ledger, task, attachments),
    subject && (await subjectSection(ledger.workspace.root, subject, attachments)),
    evidence && `These checks ran on the files that you see:\n${evidence.trim()}`,
    earlierFindings(ledger.record(task.id)),
  );
}

/** For a worker that knows its task, after a task that it builds on has run again. */
export function staleNotice(ledger: Ledger, task: Task, attachments: Attachments): string {
  const notice = task.qaOf
    ? "The work before yours has changed, and your files hold it. Test it again, then call finish with a new verdict."
    : "The work before yours has changed, and your files hold it. Complete or adapt yours as needed, then call finish.";
  return paragraphs(notice, resultsFor(ledger, task, attachments));
}

export function repairPrompt(judge: Task, { summary, findings = [] }: WorkerReport): string {
  const scope = judge.qaOf ? "those of its findings that concern your work" : "what it found";
  const heading = `The task ${judge.id} asks for changes. Fix ${scope}, then call finish.`;
  return paragraphs(heading, summary, list("Findings", findings.map(describeFinding)));
}

function resultsFor(ledger: Ledger, { after }: Task, attachments: Attachments): string | undefined {
  if (after.length === 0) return undefined;
  const parts = after.map((id) => {
    const text = describeResult(ledger.graph.task(id), ledger.record(id));
    return { size: text.length, fit: (characters: number) => attachments.fit(`result of ${id}`, text, characters) };
  });
  const results = shareOut(RESULTS_CHARACTERS, parts, ({ length }) => length);
  const sections = after.map((id, index) => `<result task="${id}">\n${results[index]}\n</result>`);
  return ["The tasks before yours reported this:", ...sections].join("\n");
}

function describeResult(task: Task, { summary, report }: TaskRecord): string {
  const { brief, sources = [], verdict, findings = [] } = report ?? {};
  return paragraphs(
    !brief?.startsWith(summary ?? "") && summary,
    brief,
    verdict && `Verdict: ${verdict}`,
    list("Findings", findings.map(describeFinding)),
    list("Sources", sources),
    list("gaffer ran these checks on its work, and accepted the results", commandsOf(task)),
  );
}

async function subjectSection(
  root: string,
  { from, to, about }: ReviewSubject,
  attachments: Attachments,
): Promise<string> {
  const patch = await patchBetween(root, from, to);
  const overview = patch.length > PATCH_CHARACTERS && (await diffstat(root, from, to));
  return paragraphs(about, overview, attachments.patchSection(patch));
}

function specSection(spec: StrictSpec, { artifactRefs }: Task, attachments: Attachments): string {
  const artifacts = spec.artifacts.filter(({ id }) => artifactRefs.includes(id));
  for (const { id, path } of artifacts) attachments.add(id, Bun.file(path));
  return paragraphs(
    `The whole specification follows. Do only your own task of it.\n<spec sha256="${spec.sha256}">\n${spec.text}\n</spec>`,
    list(
      "Your artifacts, for read_attachment",
      artifacts.map(({ id, purpose }) => `${id}: ${purpose}`),
    ),
  );
}

function earlierFindings({ report }: TaskRecord): string | undefined {
  const findings = report?.verdict === "changes_requested" ? (report.findings ?? []) : [];
  return list(
    "An earlier version was rejected for these findings. See whether they still hold",
    findings.map(describeFinding),
  );
}

function commandsOf(task: Task): string[] {
  return [...checksOf(task).map(({ argv }) => argv.join(" ")), ...task.verify];
}

function list(heading: string, items: string[]): string | undefined {
  return items.length > 0 ? [`${heading}:`, ...items.map((item) => `- ${item}`)].join("\n") : undefined;
}
