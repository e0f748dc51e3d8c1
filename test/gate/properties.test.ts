import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { savedLogs } from "./logs.ts";
import { recordedCases } from "./recorded.ts";

const { compare, verdict } = savedLogs();
const cases = ["first", "second", "third", "fourth"].flatMap(recordedCases).filter(({ decidable }) => decidable);
const SLOW_MACHINE_MS = 120_000;
const check = (property, numRuns = 300) => fc.assert(property, { seed: 20, numRuns });

const REWRITES = {
  "shifting lines": (log, n) =>
    log.replace(/(?<=\w\.[a-z]{1,4}(?::|\((?=\d+,)|", line | line ))\d+/g, (line) => `${Number(line) + n}`),
  "changing timings": (log, n) =>
    log.replace(/(?<![\w.[;])\d+(?:\.\d+)?(?= ?m?s\b)/g, (time) => time.replace(/^\d+/, n)),
  recolouring: (log, n) => Bun.stripANSI(log).replace(/[^\s]+/g, (word) => `\x1b[3${n % 8}m${word}\x1b[0m`),
  "saving with CRLF and a BOM": (log) => `\uFEFF${log.replaceAll("\n", "\r\n")}`,
  "saving as UTF-16": (log) => Buffer.from(`\uFEFF${log}`, "utf16le"),
};
/** XML and JSON reports are UTF-8, and have no colour. */
const isReport = ({ name }) => /^(junit-xml|sarif)/.test(name);

test.each(Object.keys(REWRITES))(
  "%s never alters a verdict",
  (name) =>
    check(
      fc.asyncProperty(
        fc.integer({ min: 0, max: cases.length - 1 }),
        fc.integer({ min: 1, max: 900 }),
        async (at, n) => {
          const recorded = cases[at];
          fc.pre(!(isReport(recorded) && /colour|UTF-16/.test(name)));
          const head = { ...recorded.head, log: REWRITES[name](recorded.head.log, n) };
          const judgement = await compare({ ...recorded, head });
          expect(`${recorded.name}: ${judgement.verdict}`).toBe(`${recorded.name}: ${recorded.expect}`);
        },
      ),
    ),
  SLOW_MACHINE_MS,
);

/** Each prints a list of `{ file, name, line }` the way its tool does. */
const each = (failures, print) => failures.map(print).join("");
const PRINTERS = {
  tsc: (all) =>
    each(all, ({ file, name, line }) => `${file}.ts(${line},3): error TS2304: Cannot find name '${name}'.\n`),
  eslint: (all) =>
    `${each(all, ({ file, name, line }) => `\n/tmp/tree/${file}.js\n  ${line}:1  error  '${name}' is not defined  no-undef\n`)}\n✖ ${all.length} problems (${all.length} errors, 0 warnings)\n`,
  rustc: (all) =>
    each(all, ({ file, name, line }) => `error: unused \`${name}\`\n --> src/${file}.rs:${line}:1\n  |\n\n`),
  pytest: (all) =>
    `=== short test summary info ===\n${each(all, ({ file, name }) => `FAILED ${file}.py::test_${name} - assert 0\n`)}=== ${all.length} failed, 3 passed in 0.1s ===\n`,
  "go test": (all) =>
    each(
      all,
      ({ file, name, line }) =>
        `--- FAIL: Test${name} (0.01s)\n    a_test.go:${line}: no\nFAIL\nFAIL\tx/${file}\t0.1s\n`,
    ),
  "an unknown linter": (all) => each(all, ({ file, name, line }) => `${file}.xyz:${line}: Q7 avoid ${name}\n`),
  "an unknown linter with headings": (all) =>
    each(all, ({ file, name, line }) => `${file}.xyz\n  ${line}:2  ✖  avoid ${name}\n\n`),
  "an unknown runner": (all) =>
    `${each(all, ({ file, name }, index) => `${index + 1}) ${file} ${name}\n   wanted 1, saw 2\n`)}3 passing\n${all.length} failing\n`,
};
const failure = fc.record({
  file: fc.constantFrom("cart", "stock", "tax"),
  name: fc.constantFrom("alpha", "beta", "gamma", "case1", "case2"),
  line: fc.integer({ min: 1, max: 20_000 }),
});
const failures = fc.array(failure, { minLength: 1, maxLength: 8 });
const reordered = failures.chain((all) =>
  fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length }), fc.nat(500)),
);

for (const [tool, print] of Object.entries(PRINTERS)) {
  test(
    `${tool}: reordered and shifted failures pass; one more, or one swapped, fails`,
    () =>
      check(
        fc.asyncProperty(reordered, failure, async ([before, shuffled, shift], extra) => {
          const after = shuffled.map((one) => ({ ...one, line: one.line + shift }));
          expect(await verdict(print(before), print(after))).toBe("pass");
          expect(await verdict(print(before), print(after.toSpliced(shift % after.length, 0, extra)))).toBe("fail");
          const same = after[0].file === extra.file && after[0].name === extra.name;
          expect(await verdict(print(before), print(after.with(0, extra)))).toBe(same ? "pass" : "fail");
        }),
        40,
      ),
    SLOW_MACHINE_MS,
  );
}

test(
  "a diagnostic added after any passing pair's output fails it",
  () =>
    check(
      fc.asyncProperty(
        fc.constantFrom(...cases.filter((one) => one.expect === "pass" && one.head.exit !== 0)),
        async (recorded) => {
          const log = `${recorded.head.log}\nsrc/fresh.ts(1,1): error TS2304: Cannot find name 'fresh'.\n`;
          expect((await compare({ ...recorded, head: { ...recorded.head, log } })).verdict).toBe("fail");
        },
      ),
      200,
    ),
  SLOW_MACHINE_MS,
);

test(
  "any bytes give a verdict, and never a pass against a green base",
  () =>
    check(
      fc.asyncProperty(fc.oneof(fc.uint8Array(), fc.string({ unit: "binary" })), async (log) => {
        expect(await verdict({ log: "", exit: 0 }, { log })).toBe("fail");
      }),
      100,
    ),
  SLOW_MACHINE_MS,
);
