import { setDefaultTimeout } from "bun:test";
import { compiledPi } from "../../lib/pi/compiled.ts";

// Tests start real processes and wait on events, so the limit only has to catch a hang, on the slowest machine.
const TIME_LIMIT_MS = 180_000;

// Bun forgets the limit after each file, and bunfig.toml has no key for it, so it is set as each file loads.
Bun.plugin({
  name: "time-limit",
  setup(build) {
    build.onLoad({ filter: /\.test\.ts$/ }, async ({ path }) => {
      setDefaultTimeout(TIME_LIMIT_MS);
      return { contents: await Bun.file(path).text(), loader: "ts" };
    });
  },
});

// Or whichever test came first would spend its own time limits on this.
await compiledPi(AbortSignal.timeout(TIME_LIMIT_MS));
