import { MEGABYTE } from "../../config/text-file.ts";

/** One version of one package, wherever its files are. */
export interface Release {
  name: string;
  version: string;
  origin: "installed" | "workspace" | "registry";
  /** The text of its documents, by path. */
  read(): Promise<Map<string, string>>;
}

/** Larger files are generated data, not documentation. */
export const MAX_DOCUMENT_BYTES = 16 * MEGABYTE;

const DECLARATION = /\.d\.[cm]?ts$/;

export const isTypeScript = (path: string): boolean => /\.[cm]?tsx?$/.test(path);

/** A package's README and declarations; its TypeScript source if that is what it ships as types. */
export function selectDocuments(paths: string[]): string[] {
  const own = paths.filter((path) => !/(^|\/)node_modules\//.test(path)).sort(shallowFirst);
  // Of x.d.ts, x.d.mts and x.d.cts, one is enough.
  const twins = Map.groupBy(
    own.filter((path) => DECLARATION.test(path)),
    (path) => path.replace(DECLARATION, ""),
  );
  const declarations = [...twins.values()].flatMap((paths) => paths.slice(-1));
  const source = own.filter((path) => isTypeScript(path) && !/(^|[/._])(tests?|spec)[/._]/.test(path));
  const readmes = own.filter((path) => /^readme(\.(md|mdx|markdown|txt|rst))?$/i.test(path));
  return [...readmes, ...(declarations.length > 0 ? declarations : source)];
}

/** The DefinitelyTyped package for `name`. */
export function typesPackageOf(name: string): string {
  return `@types/${name.replace(/^@/, "").replace("/", "__")}`;
}

function shallowFirst(a: string, b: string): number {
  return a.split("/").length - b.split("/").length || (a < b ? -1 : 1);
}
