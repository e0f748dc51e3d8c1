import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { commitMessage } from "../../lib/land/message.ts";
import type { Unit } from "../../lib/store/units.ts";

const unit = (message?: string, task = "Do it") => ({ name: "a", task, message }) as Unit;

test("takes the worker's message, without co-authors", () => {
  const message = "Fix login\r\n\r\nIt was broken.\r\n\r\nCo-Authored-By: Model <model@example.com>\r\n";
  expect(commitMessage([unit(message)], {})).toBe("Fix login\n\nIt was broken.");
});

test("falls back to the task's first line", () => {
  expect(commitMessage([unit(undefined, "\n# Add a flag\nDetails")], {})).toBe("Add a flag");
  expect(commitMessage([unit(undefined, "#123: Add a flag")], {})).toBe("#123: Add a flag");
  expect(commitMessage([unit("co-authored-by: x", "x".repeat(200))], {})).toBe(`${"x".repeat(69)}...`);
});

test("a subject or a body replaces only its own part", () => {
  expect(commitMessage([unit("Old\n\nWhy")], { subject: "New" })).toBe("New\n\nWhy");
  expect(commitMessage([unit("Old\n\nWhy")], { body: "Because" })).toBe("Old\n\nBecause");
  expect(commitMessage([unit("Old\n\nWhy")], { body: "" })).toBe("Old");
});

test("a squashed stack lists its units", () => {
  expect(commitMessage([unit("Add it"), unit("Use it\n\nWhy")], {})).toBe("Use it\n\n- Add it\n- Use it");
});

test("any text gives a subject, and no control characters", () => {
  const text = fc.string({ unit: "binary-ascii" });
  const property = fc.property(text, text, (message, task) => {
    expect(commitMessage([unit(message, task)], {})).toMatch(/^[^\s\p{Cc}](\P{Cc}|[\t\n])*$/u);
  });
  fc.assert(property, { seed: 1 });
});
