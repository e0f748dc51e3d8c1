import { describe, expect, test } from "bun:test";
import { savedLogs } from "./logs.ts";
import { recordedCases } from "./recorded.ts";

const { compare } = savedLogs();

describe.each(["first", "second", "third", "fourth"])("the %s set", (set) => {
  for (const recorded of recordedCases(set)) {
    test(`${recorded.name}: ${recorded.why}`, async () => {
      const { verdict, remedy, newFailures } = await compare(recorded);
      expect(verdict).toBe(recorded.decidable ? recorded.expect : "inconclusive");
      expect(newFailures.length > 0).toBe(verdict === "fail");
      expect(remedy !== undefined).toBe(verdict === "inconclusive");
    });
  }

  test("no decidable bad change passes when the diff is withheld", async () => {
    const passed = [];
    for (const { name, command, base, head } of recordedCases(set).filter(
      (one) => one.decidable && one.expect === "fail" && !one.needsDiff,
    )) {
      if ((await compare({ command, base, head })).verdict === "pass") passed.push(name);
    }
    expect(passed).toEqual([]);
  }, 60_000);
});
