import { join } from "node:path";
import { HEADERS, HttpError } from "./http.ts";

const FOLDER = join(import.meta.dir, "page");
const FILES = new Set(new Bun.Glob("**/*").scanSync(FOLDER));

/** A file of the page. These are the same for everyone, so they need no token. */
export async function assetResponse({ pathname, searchParams }: URL): Promise<Response> {
  const name = pathname.slice(1) || "index.html";
  if (!FILES.has(name))
    throw new HttpError(404, "There is no such page.", "Open the address that gaffer serve printed.");
  const file = Bun.file(join(FOLDER, name));
  if (name !== "manifest.json") return new Response(file, { headers: HEADERS });
  // An app on an iPhone's home screen shares no storage with the browser, so the page asks to start with its token.
  const start_url = searchParams.has("token") ? `/?${searchParams}` : "/";
  return Response.json({ ...(await file.json()), start_url }, { headers: HEADERS });
}
