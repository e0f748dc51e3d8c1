import { expect, test } from "bun:test";
import { withRunCache } from "../../lib/research/run-cache.ts";
import { urlTool } from "../../lib/research/url.ts";
import { scratchFiles } from "../support/scratch.ts";
import { never, serve } from "./loopback.ts";

test("a success is kept for the run's folder, and a failure is not", async () => {
  const { url } = serve((_, count) => new Response(`reply ${count}`, { status: count === 1 ? 500 : 200 }));
  const run = scratchFiles();
  const call = (input, folder = run) => withRunCache(urlTool([url]), folder).run(input, never);

  await expect(call({ url, question: "a" })).rejects.toThrow("HTTP 500");
  expect(await call({ url, question: "a" })).toEndWith("reply 2");
  expect(await call({ question: "a", url })).toEndWith("reply 2");
  expect(await call({ url, question: "b" })).toEndWith("reply 3");
  expect(await call({ url, question: "a" }, scratchFiles())).toEndWith("reply 4");
});
