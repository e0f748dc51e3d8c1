import { shorten } from "../text.ts";

export type Outcome =
  | "VERIFIED"
  | "SETTLED-UNVERIFIED"
  | "ERROR"
  | `EXITED(${string})`
  | "TIMEOUT"
  | "STALLED"
  | "VERIFY-FAILED"
  | "INCONCLUSIVE"
  | "CAPPED"
  | "BLOCKED"
  | "CANCELLED";

/** Where a run's time goes. */
export type Activity = "setup" | "model" | "tools" | "checks" | "waiting" | "landing";

export interface Usage {
  /** `provider/id`, once it is confirmed. */
  model?: string;
  /** The model that the run began with, if another took over. */
  firstModel?: string;
  /** Replies from the model. */
  turns: number;
  /** Tool calls that ran, without `finish`. */
  tools: number;
  /** Times that failures went back to the worker. */
  rounds: number;
  tokens: number;
  /** In US dollars, as pi prices it. */
  cost: number;
  /** Only for a run that does some work itself and has other runs do the rest: their share of its cost and time. */
  delegated?: { cost: number; time: RunResult["time"] };
}

export interface Finding {
  severity: "critical" | "high" | "medium" | "low" | "info";
  message: string;
  evidence?: string;
}

/** The worker's own word, from `finish`. It is never evidence. */
export interface WorkerReport {
  summary: string;
  status?: "done" | "blocked";
  commitMessage?: string;
  brief?: string;
  sources?: string[];
  verdict?: "approve" | "changes_requested";
  findings?: Finding[];
  blockers?: string[];
}

/** What is kept of the gate's answer. */
export interface StoredVerdict {
  verdict: "pass" | "fail" | "inconclusive";
  reason: string;
  remedy?: string;
  newFailures: { title: string; detail?: string }[];
  fixed: { title: string }[];
  stillFailing: { title: string; detail?: string }[];
  flaky: { title: string }[];
  checks: { command: string; mustPass: boolean; verdict: string; redOnBase?: boolean }[];
}

/** How a run ends. */
export interface Conclusion {
  outcome: Outcome;
  summary: string;
  /** What to do about it. */
  hint?: string;
  /** The unit's work. */
  commit?: string;
  gate?: StoredVerdict;
  report?: WorkerReport;
  /** Present if the run was asked to land. */
  landing?: { commit: string } | { refusal: string; exitCode: number };
}

/** `result.json`. */
export interface RunResult extends Conclusion {
  unit: string;
  run: number;
  startedAt: number;
  endedAt: number;
  usage: Usage;
  /** Milliseconds spent on each activity. */
  time: Partial<Record<Activity, number>>;
  warnings: string[];
}

const EXIT_CODES: Partial<Record<Outcome, number>> = {
  VERIFIED: 0,
  "SETTLED-UNVERIFIED": 0,
  TIMEOUT: 2,
  STALLED: 3,
  "VERIFY-FAILED": 4,
  INCONCLUSIVE: 4,
  CAPPED: 5,
  BLOCKED: 5,
  CANCELLED: 130,
};

const MOST_LISTED = 20;
const MOST_EXPLAINED = 3;
const DETAIL_CHARACTERS = 500;

/** The sum of each count. Of no usages, all zero. */
export function totalUsage(usages: Usage[]): Usage {
  const total = { turns: 0, tools: 0, rounds: 0, tokens: 0, cost: 0 };
  for (const key of Object.keys(total) as (keyof typeof total)[]) {
    for (const usage of usages) total[key] += usage[key];
  }
  return total;
}

export function exitCodeOf({ outcome, landing }: Conclusion): number {
  return landing && "refusal" in landing ? landing.exitCode : (EXIT_CODES[outcome] ?? 1);
}

export function endedWell(conclusion: Conclusion): boolean {
  return exitCodeOf(conclusion) === 0;
}

/** `result.txt`. The worker's words are indented, so that none of them can pass for a line of ours. */
export function renderResult({ outcome, summary, hint, gate, report, landing, warnings }: RunResult): string {
  return [
    `OUTCOME: ${outcome}`,
    ...labelled("Summary", summary),
    ...labelled("Brief", report?.brief),
    ...labelled("Verdict", report?.verdict),
    ...(report?.findings ?? []).flatMap((finding) => labelled("Finding", describeFinding(finding))),
    ...(report?.blockers ?? []).flatMap((blocker) => labelled("Blocker", blocker)),
    ...labelled("Worker", report && !summary.includes(report.summary) ? report.summary : undefined),
    ...(gate ? renderVerdict(summary.includes(gate.reason) ? { ...gate, reason: "" } : gate) : []),
    ...labelled("Landed", landing && "commit" in landing ? landing.commit : undefined),
    ...labelled("Not landed", landing && "refusal" in landing ? landing.refusal : undefined),
    ...warnings.flatMap((warning) => labelled("Warning", warning)),
    ...labelled("Next", hint),
    "",
  ].join("\n");
}

export function renderVerdict(gate: StoredVerdict): string[] {
  const mustPass = gate.checks.filter((check) => check.mustPass);
  return [
    ...labelled("Gate", `${gate.verdict}. ${gate.reason}`),
    ...labelled("Remedy", gate.remedy),
    ...mustPass.flatMap(({ command, verdict, redOnBase }) => {
      const before = redOnBase === undefined ? "" : `; ${redOnBase ? "red" : "already green"} on the base`;
      return labelled("Must pass", `${command} (${verdict}${before})`);
    }),
    ...listed("New failures", gate.newFailures, MOST_EXPLAINED),
    ...listed("Fixed", gate.fixed),
    // An old failure matters only when it is what keeps the gate from deciding.
    ...listed("Still failing", gate.stillFailing, gate.verdict === "inconclusive" ? MOST_EXPLAINED : 0),
    ...listed("Flaky", gate.flaky),
  ];
}

export function describeFinding({ severity, message, evidence }: Finding): string {
  return `[${severity}] ${message}${evidence ? ` (${evidence})` : ""}`;
}

function labelled(label: string, text: string | undefined): string[] {
  return text ? [`${label}: ${text.trim().replace(/\r\n?|\n/g, "\n  ")}`] : [];
}

/** The first `explained` items come with their messages, so that nobody has to open a log to find the cause. */
function listed(label: string, items: { title: string; detail?: string }[], explained = 0): string[] {
  const titles = items.slice(0, MOST_LISTED).map(({ title, detail }, index) => {
    const message = detail && index < explained ? shorten(detail, DETAIL_CHARACTERS).replace(/^|\n/g, "\n  ") : "";
    return `\n${title}${message}`;
  });
  if (items.length > MOST_LISTED) titles.push(`\n...and ${items.length - MOST_LISTED} more`);
  return items.length > 0 ? labelled(label, `${items.length}${titles.join("")}`) : [];
}
