import { describe, expect, setDefaultTimeout, test } from "bun:test";
import { realSteps } from "./real-steps.ts";

setDefaultTimeout(120_000);
const judge = realSteps();

const calls = Array.from({ length: 8 }, (_, n) => `def step${n}(n):\n    return step${n + 1}(n)\n`).join("");
/** The body is on line 19, nine calls deep. */
const cart = (body) => ({ "cart.py": `import json\n${calls}def step8(n):\n    ${body}\n` });
const files = {
  ...cart("return n"),
  "check.py": "import cart\nassert cart.step0(1) == 1\n",
  "test_cart.py": `import unittest, cart
class TestCart(unittest.TestCase):
    def test_total(self):
        self.assertTrue(cart.step0(1))
    def test_was_failing(self):
        self.assertTrue(0)
`,
};

describe.skipIf(!Bun.which("python3")).each([
  ["python3 -m unittest", 'test_cart.py", line 4'],
  ["python3 check.py", 'check.py", line 2'],
])("the worker hears once, with the place, from %s", (check, assertion) => {
  test.each([
    ["a failed assertion", "return 0", assertion, "AssertionError"],
    ["a deep exception", "return {}[n]", 'cart.py", line 19', "KeyError: 1"],
    ["an exception in a library", "return json.loads('x')", 'cart.py", line 19', "JSONDecodeError"],
    ["an exception with a harmless name", "raise StopIteration", 'cart.py", line 19', "StopIteration"],
    ["a message of two lines", "raise ValueError('no price\\nfor pears')", 'cart.py", line 19', "for pears"],
    ["a syntax error", "return 1 1", 'cart.py", line 19', "SyntaxError"],
  ])("of %s", async (_, body, place, exception) => {
    const { newFailures } = await judge(check, files, cart(body));
    const [{ detail }, ...others] = newFailures.filter(({ kind }) => kind === "output");
    expect(detail).toContain(place);
    expect(detail.split("\n").at(-1)).toContain(exception);
    expect(others).toEqual([]);
  });
});
