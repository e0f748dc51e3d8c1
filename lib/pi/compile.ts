// A script: compiles pi and our extension into the program that its argument names, much as pi's own release build does.
import { join } from "node:path";
import { piPackageFolder } from "./package.ts";

const inPi = (path: string): string => JSON.stringify(join(piPackageFolder(), "dist", path));

// pi's entry for Bun, but for the extension. It is text because the package exports none of these files.
const ENTRY = `
  import ${inPi("bun/runtime-setup.js")};
  import { setupCli } from ${inPi("cli/setup.js")};
  import { main } from ${inPi("main.js")};
  import gaffer from ${JSON.stringify(join(import.meta.dir, "extension.ts"))};
  setupCli();
  main(process.argv.slice(2), { extensionFactories: [gaffer] });`;

/** For the bare name Bun substitutes a stub, which ignores pi's time limits. */
const realUndici: Bun.BunPlugin = {
  name: "real-undici",
  setup(build) {
    build.onLoad({ filter: /\/core\/http-dispatcher\.js$/ }, async ({ path }) => ({
      contents: (await Bun.file(path).text()).replace('from "undici"', 'from "undici/index.js"'),
      loader: "js",
    }));
  },
};

const entryPath = join(import.meta.dir, "entry.js");
await Bun.build({
  entrypoints: [entryPath],
  files: { [entryPath]: ENTRY },
  plugins: [realUndici],
  // Split, a provider's code is loaded only if it is used.
  format: "esm",
  splitting: true,
  bytecode: true,
  minify: { whitespace: true, syntax: true },
  compile: { outfile: process.argv[2], autoloadDotenv: false, autoloadBunfig: false },
});
