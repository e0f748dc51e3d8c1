import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { programsFolder } from "./machine.ts";

/** How many times more often than usual code must run before it is compiled to machine code. A hot loop still is. */
const JIT_RELUCTANCE = 50;

/** For a command that loads much code, runs most of it once, and then waits. Call it before importing that code. */
export function favourQuickStart(): void {
  Bun.unsafe.setJITPolicy(JIT_RELUCTANCE);
  enableCompileCache(join(programsFolder(), "bytecode"));
}
