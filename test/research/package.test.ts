import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageTool, searchPackage } from "../../lib/research/package.ts";
import { scratchFiles } from "../support/scratch.ts";
import { never, serve } from "./loopback.ts";

const SLOW = 60_000;
const KETTLE = {
  "package.json": { version: "1.2.0" },
  "README.md": "# Kettle\n\n## Descaling\nUse vinegar.\n",
  "index.d.ts": "/** Heats it. */\nexport declare function boilWater(litres: number): void;\n",
};
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

/** A project whose only registry is a loopback server that publishes `releases`. */
function setUp(files = {}, releases = {}, alter = (bytes) => bytes) {
  const pack = (name) => new Bun.Archive(under("package", releases[name].files), { compress: "gzip" }).bytes();
  const tarballs = Object.fromEntries(Object.keys(releases).map((name) => [name, pack(name)]));
  const registry = serve(async ({ url }) => {
    const name = decodeURIComponent(url.pathname.slice(1)).replace(/\.tgz$/, "");
    if (!releases[name]) return new Response("{}", { status: 404 });
    const bytes = await tarballs[name];
    if (url.pathname.endsWith(".tgz")) return new Response(alter(bytes));
    const { version } = releases[name];
    const dist = { tarball: `${url.origin}/${name}.tgz`, integrity: `sha512-${Bun.SHA512.hash(bytes, "base64")}` };
    return Response.json({ name, "dist-tags": { latest: version }, versions: { [version]: { name, version, dist } } });
  });
  const options = {
    project: scratchFiles(files),
    cache: scratchFiles(),
    env: { HOME: scratchFiles(), NPM_CONFIG_REGISTRY: registry.url },
  };
  return { ...options, options, registry, ask: (name, question) => searchPackage(name, question, options) };
}

describe("an installed package", () => {
  test("answers from its types and README, with no network", async () => {
    const { ask, registry } = setUp(under("node_modules/kettle", KETTLE));
    expect(await ask("kettle", "How do I boil some water?")).toBe(
      `kettle@1.2.0 (installed)\n\n--- kettle/index.d.ts:1\n${KETTLE["index.d.ts"].trim()}`,
    );
    expect(await ask("kettle/sub@^1", "descale")).toContain(
      "README.md:3 (Kettle > Descaling)\n## Descaling\nUse vinegar.",
    );
    expect(await ask("kettle", 'zebra" OR NEAR(*')).toContain("Nothing in the types");
    expect(registry.requests).toEqual([]);
  });

  test("gives one of twin declaration files, without its imports", async () => {
    const source = (extension) =>
      `import {\n  Boil,\n} from "./a.${extension}";\nexport const boil: Boil; // ${extension}`;
    const files = { "package.json": {}, "index.d.ts": source("js"), "index.d.mts": source("mjs") };
    expect(await setUp(under("node_modules/pot", files)).ask("pot", "boil")).toBe(
      "pot@0.0.0 (installed)\n\n--- pot/index.d.ts:4\nexport const boil: Boil; // js",
    );
  });

  test("takes its types from @types, also when scoped or built in", async () => {
    const { ask } = setUp({
      "node_modules/@tea/pot/package.json": { version: "2.0.0" },
      ...under("node_modules/@types/tea__pot", KETTLE),
      "node_modules/@types/bun/package.json": { version: "1.2.0" },
      ...under("node_modules/bun-types", KETTLE),
    });
    expect(await ask("@tea/pot", "boil")).toMatch(/^@tea\/pot@2.0.0 .*@types\/tea__pot@1.2.0.*boilWater/s);
    expect(await ask("bun:sqlite", "boil")).toContain("bun-types/index.d.ts");
  });

  test("is indexed once for each version", async () => {
    const { ask, project } = setUp(under("node_modules/kettle", KETTLE));
    await ask("kettle", "descaling");
    writeFileSync(join(project, "node_modules/kettle/README.md"), "## Descaling\nUse lemon.");
    expect(await ask("kettle", "descaling")).toContain("vinegar");
    writeFileSync(join(project, "node_modules/kettle/package.json"), '{"version": "1.3.0"}');
    expect(await ask("kettle", "descaling")).toContain("lemon");
  });

  test("is read afresh if it is a workspace, and never through a link", async () => {
    const { ask, project } = setUp({ ...under("packages/kettle", KETTLE), secret: "password" });
    mkdirSync(join(project, "node_modules"));
    symlinkSync("../packages/kettle", join(project, "node_modules/kettle"));
    symlinkSync("../../secret", join(project, "packages/kettle/leak.d.ts"));
    expect(await ask("kettle", "password")).not.toContain("password");
    writeFileSync(join(project, "packages/kettle/README.md"), "Use lemon.");
    expect(await ask("kettle", "lemon")).toContain("Use lemon.");
  });

  test(
    "can be indexed by several processes at once",
    async () => {
      const { options, cache } = setUp(under("node_modules/kettle", KETTLE));
      const code = `const { searchPackage } = await import("${import.meta.resolve("../../lib/research/package.ts")}");
        console.log(await searchPackage("kettle", "boil", ${JSON.stringify(options)}));`;
      const answers = await Promise.all([1, 2, 3, 4].map(() => Bun.$`${process.execPath} -e ${code}`.text()));
      for (const answer of answers) expect(answer).toContain("boilWater");
      expect(readdirSync(join(cache, "index-2"))).toEqual(["kettle%401.2.0.db"]);
    },
    SLOW,
  );

  test(
    "a real one is searched within the tool's bound",
    async () => {
      const tool = packageTool({ ...setUp().options, project: import.meta.dir });
      const answer = await tool.run({ name: "execa", question: "force kill after a delay" }, never);
      expect(answer).toContain("forceKillAfterDelay?:");
      expect(Buffer.byteLength(answer)).toBeLessThanOrEqual(8000);
    },
    SLOW,
  );
});

describe("a missing package", () => {
  const published = (files) => ({ version: "3.1.0", files });

  test(
    "is fetched once, runs no script and leaves the project alone",
    async () => {
      const marker = join(scratchFiles(), "ran");
      const manifest = JSON.stringify({ scripts: { postinstall: `touch ${marker}` } });
      const { ask, registry, project } = setUp({}, { kettle: published({ ...KETTLE, "package.json": manifest }) });
      expect(await ask("kettle", "boil")).toMatch(/^kettle@3.1.0 \(not installed.*boilWater/s);
      expect(await ask("kettle", "descaling")).toContain("vinegar");
      expect(registry.requests.map(({ url }) => url.pathname)).toEqual(["/kettle", "/kettle.tgz"]);
      expect([existsSync(marker), readdirSync(project)]).toEqual([false, []]);
    },
    SLOW,
  );

  test(
    "brings its @types if it has no types, and does without if there are none",
    async () => {
      const plain = published({ "README.md": "Boil it." });
      const { ask } = setUp(
        {},
        { pot: plain, pan: plain, "@types/pot": published({ "a.d.ts": KETTLE["index.d.ts"] }) },
      );
      expect(await ask("pot", "boil")).toMatch(/Boil it.*boilWater/s);
      expect(await ask("pan", "boil")).toEndWith("Boil it.");
    },
    SLOW,
  );

  test(
    "another version than the installed one is fetched; an unknown one is an error",
    async () => {
      const files = { "package.json": {}, ...under("node_modules/kettle", KETTLE) };
      const { ask } = setUp(files, { kettle: published({ "README.md": "Boil it." }) });
      expect(await ask("kettle@3", "boil")).toStartWith("kettle@3.1.0");
      await expect(ask("kettle@9", "boil")).rejects.toThrow("kettle@9 is neither installed nor in the registry");
      await expect(ask("ketle", "boil")).rejects.toThrow("ketle is neither");
    },
    SLOW,
  );

  test(
    "a damaged download is refused",
    async () => {
      const { ask } = setUp({}, { kettle: published({ "README.md": "a" }) }, (bytes) => bytes.slice(1));
      await expect(ask("kettle", "boil")).rejects.toThrow("checksum is wrong");
    },
    SLOW,
  );
});

test.each(["", "../up", "/etc", "--help", "a b", "x@file:..", "x@..", "@scope", "github:a/b", "@a/.."])(
  "%j is no package name",
  (name) => expect(setUp().ask(name, "q")).rejects.toThrow("not an npm package name"),
);
