import { describeError } from "../errors.ts";
import { RunWatcher } from "../store/run-watcher.ts";
import type { Workspace } from "../store/workspace.ts";
import type { Feed } from "./feed.ts";
import { Notices } from "./notices.ts";
import { push } from "./push.ts";
import type { Survey } from "./survey.ts";

export interface FeedOptions {
  survey: Survey;
  feed: Feed;
  signal: AbortSignal;
  warn(text: string): void;
}

/** A landing changes no folder that is watched, so an open page needs more looks than file events bring. */
const WATCHED_POLL_MS = 75;
/** A model streams many more events a second than anyone can read. */
const REST_MS = 25;

/** Tells the open pages of each change from now on, and the subscribed browsers of those that matter. */
export async function watchRuns(workspace: Workspace, { survey, feed, signal, warn }: FeedOptions): Promise<void> {
  const notices = new Notices(Date.now(), survey.questions);
  let lastProblem = "";
  const report = (error: unknown): void => {
    if (describeError(error) !== lastProblem) warn(describeError(error));
    lastProblem = describeError(error);
  };
  const look = async (): Promise<void> => {
    const changes = await survey.look();
    feed.publish(changes);
    const news = notices.about(changes, survey.liveNames);
    for (const notice of feed.hasFocus ? [] : news) push(workspace, notice, warn).catch(report);
  };

  using watcher = new RunWatcher(workspace, true);
  while (!signal.aborted) {
    await watcher.sleep(survey.liveNames, feed.isWatched ? WATCHED_POLL_MS : undefined);
    await look().catch(report);
    await Bun.sleep(REST_MS);
  }
}
