import { expect, setDefaultTimeout, test } from "bun:test";
import { plan, runScripts, runSteps } from "./project.ts";

setDefaultTimeout(120_000);

test.each([
  [
    "uv run python3 -m pytest --sw -- a.py",
    "uv run python3 -m pytest --maxfail=0 --continue-on-collection-errors -- a.py",
  ],
  ["cargo +nightly test --no-fail-fast -- --nocapture", "cargo +nightly test --no-fail-fast -- --nocapture"],
  ["cargo clippy -- -D warnings", "cargo clippy --keep-going -- -D warnings"],
  ["go test -failfast ./...", "go test -gcflags=-e ./..."],
  ["npx -y jest@30 --bail 2 src", "npx -y jest@30 src --bail=0"],
  ["bunx biome ci --max-diagnostics 5 .", "bunx biome ci . --max-diagnostics=none"],
  ["./mvnw -ff verify", "./mvnw verify -fae -Dsurefire.skipAfterFailureCount=0"],
  ["clang-18 -Wfatal-errors -c a.c > log", "clang-18 -c a.c -ferror-limit=0 > log"],
  ["pnpm -r test", "pnpm --no-bail -r test"],
  ["python3 -m doctest -f a.txt", "export PYTHONUNBUFFERED=1\npython3 -m doctest -v a.txt"],
  ["ctest -Q --stop-on-failure -j4", "ctest -V -j4"],
  ["ctest -N", "ctest -N"],
  ["echo pytest -x", "echo pytest -x"],
])("%s", (command, script) => {
  expect(plan(command)[0].script.replace(/ +/g, " ")).toBe(script);
});

const twoPythonFailures = { "test_a.py": "def test_a(): assert 0\ndef test_b(): raise Exception('sec' + 'ond')\n" };
const rustFailure = (message) => `#[test] fn t() { panic!("${message}") }`;

const REAL_TOOLS = [
  [
    "bun",
    "bun test --bail",
    { "a.test.js": `test("first", () => { throw 1 });\n\n\n\n\n\n\ntest("second", () => { throw 2 });` },
  ],
  ["make", "make a b", { Makefile: "a:\n\t@false\nb:\n\t@echo second\n" }],
  ["pytest", "pytest", { ...twoPythonFailures, "pytest.ini": "[pytest]\naddopts = -x" }],
  ["pytest", "sh check.sh", { ...twoPythonFailures, "check.sh": "pytest", "test_0.py": "import missing" }],
  ["gcc", "gcc -fsyntax-only -fmax-errors=1 a.c", { "a.c": "int a = first;\nint b = second;\n" }],
  [
    "cargo",
    "CARGO_TARGET_DIR=target cargo test --offline",
    {
      "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n',
      "src/lib.rs": rustFailure("first"),
      "tests/b.rs": rustFailure("second"),
    },
  ],
];

for (const [tool, command, files] of REAL_TOOLS) {
  test.skipIf(!Bun.which(tool))(`the real ${command} gets past its first failure`, () => {
    expect(runScripts([command], files)[0].output).not.toContain("second");
    const [{ exit, output }] = runSteps(command, files);
    expect(output).toContain("second");
    expect(exit).not.toBe(0);
  });
}
