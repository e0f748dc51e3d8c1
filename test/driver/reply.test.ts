import { expect, test } from "bun:test";
import { classifyError, classifyReply, leakedFinish } from "../../lib/driver/reply.ts";

test.each([
  ['<tool_call>\n{"name": "x"}', "leaked-call"],
  ["<function=edit><parameter=path>a</parameter>", "leaked-call"],
  ['```json\n{"name": "edit", "arguments": {}}\n```', "leaked-call"],
  ['finish({"summary": "Done"})', "leaked-call"],
  ['<finish summary="Done" status="done" />', "leaked-call"],
  ["The parser now handles `<tool_call>` tags.", "text"],
  ["I finished (and edited) it.", "text"],
  [" \n", "empty"],
])("the reply %j is %s", (text, kind) => {
  expect(classifyReply({ role: "assistant", stopReason: "stop", content: [{ type: "text", text }] }).kind).toBe(kind);
});

test.each([
  ["429 Rate limit reached, retry in 20s", "rate-limit"],
  ["429 Rate limit reached: 400 requests per minute. Add credit to raise it.", "rate-limit"],
  ["429 You exceeded your current quota: insufficient_quota", "refusal"],
  ["401 Incorrect API key", "refusal"],
  ["400 stream_options is not supported", "refusal"],
  ["529 Overloaded", "outage"],
  ["Connection error.", "outage"],
])("the error %j is a %s", (text, kind) => {
  expect(classifyError(text)).toBe(kind);
});

test.each([
  [
    '<tools>\n{"name": "finish", "arguments": {"summary": "Said \\"hi\\"."}}',
    { summary: 'Said "hi".', status: "done" },
  ],
  ['<finish summary="No longer blocked" status="done" />', { summary: "No longer blocked", status: "done" }],
  ['finish(status="blocked", summary="No such file")', { summary: "No such file", status: "blocked" }],
  ['{"name": "write", "arguments": {}} {"name": "finish", "arguments": {"summary": "Done"}}', undefined],
  ['<file path="a.txt">\ntwo\n</file>\n<finish summary="Done" />', undefined],
  ['<tool_call>{"name": "finish", "arguments": {}}', undefined],
])("the text %j finishes with %j", (text, report) => {
  expect(leakedFinish(text)).toEqual(report);
});
