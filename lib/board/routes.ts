import { z } from "zod";
import { objectIdSchema } from "../config/schemas.ts";
import { stopRun } from "../driver/stop.ts";
import { answerQuestion } from "../store/questions.ts";
import { requireUnit } from "../store/units.ts";
import type { Workspace } from "../store/workspace.ts";
import type { Actions } from "./actions.ts";
import { readDetail, readLanes } from "./detail.ts";
import { listChanges, readPatch } from "./diff.ts";
import { HttpError, parseRequest } from "./http.ts";
import { publicPushKey, SUBSCRIPTION, subscribe, unsubscribe } from "./push.ts";
import type { Survey } from "./survey.ts";
import { listUnfinishedTasks } from "./tasks.ts";

export interface RouteContext {
  workspace: Workspace;
  survey: Survey;
  actions: Actions;
  url: URL;
  /** Of a POST, as JSON. */
  body?: unknown;
}

/** Returns the answer's JSON. `name` is the path's `:name`. */
type Route = (call: RouteContext, name: string) => unknown;

const TEXT = z
  .string()
  .trim()
  .min(1)
  .refine((text) => !text.includes("\0"), "Remove the NUL character.");
const PATCH = z.object({
  from: objectIdSchema,
  to: objectIdSchema,
  path: z.string().min(1),
  oldPath: z.string().min(1),
});
const CONTINUATION = z.strictObject({ text: TEXT.optional(), rebase: z.boolean().optional() });
const TASK = z.strictObject({ text: TEXT, auto: z.boolean().optional(), land: z.boolean().optional() });
const ANSWER = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("text"), text: TEXT }),
  z.strictObject({ kind: z.enum(["accept", "skip", "cancel"]) }),
]);

const ROUTES: Record<string, Route> = {
  "GET /api/units": ({ survey }) => survey.cards,
  "GET /api/units/:name": ({ workspace, survey }, name) => readDetail(workspace, name, survey.cards),
  "GET /api/units/:name/diff": ({ workspace }, name) => listChanges(workspace, requireUnit(workspace, name)),
  "GET /api/patch": ({ workspace, url }) => readPatch(workspace, parseRequest(PATCH, url.searchParams.toJSON())),
  "GET /api/timeline": ({ workspace, survey }) => readLanes(workspace, survey.workerCards),
  "POST /api/units/:name/continue": ({ actions, body }, name) =>
    actions.continueUnit(name, parseRequest(CONTINUATION, body)),
  "POST /api/units/:name/stop": async ({ workspace }, name) => ({ outcome: (await stopRun(workspace, name))?.outcome }),
  "POST /api/units/:name/land": ({ actions }, name) => actions.land(name),

  "GET /api/tasks": ({ workspace }) => listUnfinishedTasks(workspace),
  "POST /api/tasks": ({ actions, body }) => actions.startTask(parseRequest(TASK, body)),
  "POST /api/tasks/:name/resume": ({ actions, body }, id) =>
    actions.resumeTask(id, parseRequest(TASK.pick({ land: true }), body)),

  "GET /api/questions": ({ survey }) => survey.questions,
  "POST /api/questions/:name/answer": answer,

  "GET /api/push": ({ workspace }) => ({ key: publicPushKey(workspace) }),
  "POST /api/push/subscribe": ({ workspace, body }) => subscribe(workspace, parseRequest(SUBSCRIPTION, body)),
  "POST /api/push/unsubscribe": ({ workspace, body }) =>
    unsubscribe(workspace, parseRequest(SUBSCRIPTION.pick({ endpoint: true }), body).endpoint),
};

export function findRoute(method: string, path: string): (call: RouteContext) => unknown {
  const parts = path.split("/");
  const route = ROUTES[`${method} ${path}`] ?? ROUTES[`${method} ${parts.toSpliced(3, 1, ":name").join("/")}`];
  if (route) return (call) => route(call, parts[3] ?? "");
  throw new HttpError(404, "There is no such route.", "They are listed in references/board.md.");
}

function answer({ workspace, body }: RouteContext, id: string): void {
  if (answerQuestion(workspace, id, parseRequest(ANSWER, body))) return;
  throw new HttpError(409, "This question is no longer open.", "It was answered somewhere else, or its run has ended.");
}
