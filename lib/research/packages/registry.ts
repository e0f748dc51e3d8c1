import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../../config/json-file.ts";
import { MEGABYTE } from "../../config/text-file.ts";
import { describeError, UserError } from "../../errors.ts";
import { isFresh } from "../../store/cache.ts";
import { replaceFile } from "../../store/files.ts";
import { clip, oneLine } from "../../text.ts";
import { readLimited } from "../web/read-limited.ts";
import { MAX_DOCUMENT_BYTES, type Release, selectDocuments } from "./release.ts";
import type { Specifier } from "./specifier.ts";

export interface RegistryOptions {
  /** The folder whose node_modules and registry settings apply. */
  project: string;
  cache: string;
  /** For the registry client; this process's by default. */
  env?: Record<string, string | undefined>;
  signal?: AbortSignal;
}

const manifestSchema = z.object({
  version: z.string(),
  dist: z.object({ tarball: z.url({ protocol: /^https?$/ }), integrity: z.string().optional() }),
});
type Manifest = z.infer<typeof manifestSchema>;

const MISS_LIFETIME_MS = 5 * 60 * 1000;
const TIMEOUT_MS = 120_000;
const MAX_TARBALL_BYTES = 256 * MEGABYTE;
const INSTALL_IT = "Check the connection, or install the package in the project.";

/** A release in the user's registry. Its tarball is only ever read, so nothing in it runs. */
export async function findPublished(specifier: Specifier, options: RegistryOptions): Promise<Release | undefined> {
  const { name, range = "latest" } = specifier;
  const record = join(options.cache, "lookups-1", `${encodeURIComponent(`${name}@${range}`)}.json`);
  const isKnown = isFresh(record, MISS_LIFETIME_MS) || (isFresh(record) && readJsonFile(record));
  if (!isKnown) replaceFile(record, JSON.stringify(await lookUp(`${name}@${range}`, options)));
  const manifest = manifestSchema.nullable().parse(readJsonFile(record));
  if (!manifest) return undefined;
  return { name, version: manifest.version, origin: "registry", read: () => readTarball(name, manifest, options) };
}

/** Bun's own client knows the user's registries and scopes. Null means that there is no such release. */
async function lookUp(wanted: string, options: RegistryOptions): Promise<Manifest | null> {
  const { execa } = await import("execa");
  const { stdout, stderr, failed } = await execa(process.execPath, ["info", "--no-env-file", "--json", wanted], {
    cwd: folderWithManifest(options),
    env: options.env,
    extendEnv: !options.env,
    cancelSignal: options.signal,
    timeout: TIMEOUT_MS,
    reject: false,
  });
  options.signal?.throwIfAborted();
  if (!failed) return manifestSchema.parse(JSON.parse(stdout));
  const output = oneLine(`${stderr} ${stdout}`);
  if (/\b404 Not Found|No matching version/.test(output)) return null;
  throw new UserError(
    `Could not look up ${wanted}: ${clip(output, 300) || "the registry did not answer."}`,
    INSTALL_IT,
  );
}

/** `bun info` only runs beside a package.json, which a project in another language lacks. */
function folderWithManifest({ project, cache }: RegistryOptions): string {
  if (existsSync(join(project, "package.json"))) return project;
  replaceFile(join(cache, "package.json"), "{}");
  return cache;
}

async function readTarball(name: string, { dist }: Manifest, options: RegistryOptions): Promise<Map<string, string>> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const signal = AbortSignal.any(options.signal ? [timeout, options.signal] : [timeout]);
  try {
    const response = await fetch(dist.tarball, { signal });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const packed = await readLimited(response.body, name, MAX_TARBALL_BYTES);
    if (dist.integrity && !matchesIntegrity(packed, dist.integrity)) throw new Error("its checksum is wrong");
    const { createGunzip } = await import("node:zlib");
    const archive = new Bun.Archive(await readLimited(createGunzip().end(packed), name, MAX_TARBALL_BYTES));
    // Every path starts with one folder, which is not always "package".
    const files = new Map([...(await archive.files())].map(([path, file]) => [path.replace(/^[^/]*\//, ""), file]));
    const documents = new Map<string, string>();
    for (const path of selectDocuments([...files.keys()])) {
      const file = files.get(path);
      if (file && file.size <= MAX_DOCUMENT_BYTES) documents.set(path, await file.text());
    }
    return documents;
  } catch (error) {
    options.signal?.throwIfAborted();
    if (error instanceof UserError) throw error;
    throw new UserError(`Could not download ${name}: ${describeError(error)}.`, INSTALL_IT);
  }
}

function matchesIntegrity(bytes: Uint8Array, integrity: string): boolean {
  const digests = (["sha512", "sha1"] as const).map(
    (hash) => `${hash}-${Bun.CryptoHasher.hash(hash, bytes, "base64")}`,
  );
  return digests.some((digest) => integrity.includes(digest));
}
