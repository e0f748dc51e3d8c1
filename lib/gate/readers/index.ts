import { biome } from "./biome.ts";
import { bunTest } from "./bun-test.ts";
import { cargoTest } from "./cargo-test.ts";
import { ctest } from "./ctest.ts";
import { doctest } from "./doctest.ts";
import { eslint } from "./eslint.ts";
import type { Format } from "./format.ts";
import { gcc } from "./gcc.ts";
import { goTest } from "./go-test.ts";
import { goVet } from "./go-vet.ts";
import { jest } from "./jest.ts";
import { mypy } from "./mypy.ts";
import { nodeTest } from "./node-test.ts";
import { pytest } from "./pytest.ts";
import { ruff } from "./ruff.ts";
import { rustc } from "./rustc.ts";
import { surefire } from "./surefire.ts";
import { tap } from "./tap.ts";
import { tsc } from "./tsc.ts";
import { vitest } from "./vitest.ts";

const TEST_RUNNERS = [bunTest, vitest, jest, nodeTest, tap, pytest, doctest, cargoTest, goTest, surefire, ctest];
const ANALYSERS = [tsc, eslint, biome, mypy, ruff, rustc, goVet, gcc];

export const FORMATS: Format[] = [...TEST_RUNNERS, ...ANALYSERS];

export function runsTests(format: Format): boolean {
  return TEST_RUNNERS.includes(format);
}
