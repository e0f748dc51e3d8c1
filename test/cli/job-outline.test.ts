import { expect, test } from "bun:test";
import { renderMermaid, renderOutline } from "../../lib/cli/job-outline.ts";
import { builder, jobOf, read, reviewer, scout } from "../job/jobs.ts";

const job = jobOf([reviewer("end", "fix"), builder("fix", { after: ["look"] }), scout("look")]);

test("as text", async () => {
  expect(renderOutline(await read(job)).split("\n")).toEqual([
    "job: 3 tasks, at most 16 at a time",
    "1  look  scout",
    "2  fix   builder   after look; owns fix",
    "3  end   reviewer  reviews fix; after fix",
  ]);
});

test("as Mermaid", async () => {
  expect(renderMermaid(await read(job)).split("\n")).toEqual([
    "flowchart TD",
    '  t0{{"end<br>reviewer"}}',
    '  t1["fix<br>builder"]',
    '  t2("look<br>scout")',
    "  t1 -.-> t0",
    "  t2 --> t1",
  ]);
});

test("a title stays text", async () => {
  const plan = await read({ goal: "g", tasks: [{ id: "a", agent: "docs", title: '"]\n<b>\u001b' }] });
  expect(renderMermaid(plan)).toEndWith('t0["a<br>docs<br>#34;#93; #60;b#62;"]');
  expect(renderOutline(plan)).toEndWith('docs  "] <b>');
});
