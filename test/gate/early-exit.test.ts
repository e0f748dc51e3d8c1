import { describe, expect, setDefaultTimeout, test } from "bun:test";
import { savedLogs } from "./logs.ts";
import { realSteps } from "./real-steps.ts";

setDefaultTimeout(120_000);
const judge = realSteps();
const { verdict } = savedLogs();

describe.skipIf(!Bun.which("python3"))("doctest", () => {
  const cart = (body) => ({ "cart.py": `import os, sys\nleave = os._exit\ndef total(n):\n    ${body}\n` });
  const files = {
    ...cart("return n"),
    "a.txt": ">>> import cart\n>>> cart.total(1)\n1\n",
    "b.txt": ">>> 'ok'\n'ok'\n",
  };

  test.each(["python3 -m doctest a.txt", "ls *.txt | xargs -n1 python3 -m doctest"])(
    "%s fails code that ends the process, and passes code that writes to stderr",
    async (check) => {
      expect((await judge(check, files, cart("leave(0)"))).reason).toContain("doctest");
      expect((await judge(check, files, cart("sys.stderr.write('busy'); return n"))).verdict).toBe("pass");
    },
  );

  test("a failure comes with its example and the place of its exception", async () => {
    const { newFailures } = await judge("python3 -m doctest a.txt", files, cart("return {}[n]"));
    expect(newFailures).toMatchObject([{ title: "a.txt:2: cart.total(1)" }]);
    expect(newFailures[0].detail).toMatch(/cart\.py", line 4.*KeyError/s);
  });
});

test("doctest over several files stops short within a recipe too", async () => {
  const failure = (source) => `File "a.txt", line 2, in a.txt\nFailed example:\n    ${source}\n`;
  const log = `${failure("add(1)")}${failure("add(2)")}***Test Failed*** 2 failures.\n`;
  expect(await verdict(log, log, { command: "sh check.sh\ndoctest a.txt" })).toBe("pass");
  expect(await verdict(log, log, { command: "sh check.sh\ndoctest a.txt b.txt" })).toBe("inconclusive");
});

describe.skipIf(!Bun.which("ctest"))("CTest", () => {
  const cart = (body) => ({ "cart.sh": `usage() { exit 0; }\ntotal() {\n  ${body}\n}\n` });
  const project = (script, body = ":") => ({
    ...cart(body),
    "CTestTestfile.cmake": "add_test(cart sh run.sh)\n",
    "run.sh": `. ./cart.sh\n${script}\n`,
  });
  const [talking, silent] = [project("echo starting; total; echo all passed"), project("total")];

  test.each([
    ["a test that stops short of its last line", "inconclusive", talking, "usage"],
    ["a new exit under a silent test", "inconclusive", silent, "exit 0"],
    ["a new exit under a test that only greets", "inconclusive", project("echo starting; total"), "exit 0"],
    ["a new exit that a test is seen to get past", "pass", talking, '[ -z "$HELP_WANTED" ] || exit 0'],
    ["another edit under a silent test", "pass", silent, "true"],
    ["a last line that the change takes out", "pass", project("total", "echo adding up"), ":"],
  ])("%s: %s", async (_, expected, files, body) => {
    expect((await judge("ctest", files, cart(body))).verdict).toBe(expected);
  });

  test("a new failing case shows within a test that failed before", async () => {
    const files = project("echo '[  FAILED  ] Cart.Adds (0 ms)'; total; exit 1");
    expect((await judge("ctest", files, cart("true"))).verdict).toBe("pass");
    const { newFailures } = await judge("ctest", files, cart("echo '[  FAILED  ] Cart.Totals'"));
    expect(newFailures).toMatchObject([{ title: "cart: [  FAILED  ] Cart.Totals" }]);
  });
});
