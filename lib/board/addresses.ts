import { hostname, networkInterfaces } from "node:os";
import ipaddr from "ipaddr.js";

/** A way to reach the board. */
export interface BoardAddress {
  kind: "Local" | "LAN" | "Tailscale" | "Proxy";
  origin: string;
}

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];
const TAILSCALE_RANGES = ["100.64.0.0/10", "fd7a:115c:a1e0::/48"].map((range) => ipaddr.parseCIDR(range));

/** The addresses of a server that listens on `host`, the best for a phone last. */
export function addressesOf(host: string, port: number, ownIps: string[] = listOwnIps()): BoardAddress[] {
  const hosts = isWildcard(host) ? ["127.0.0.1", ...ownIps.filter((ip) => ipaddr.IPv4.isValid(ip))] : [host];
  const addresses = hosts.map((each) => ({ kind: kindOf(each), origin: `http://${inUrl(each)}:${port}` }));
  return addresses.sort((a, b) => Number(a.kind === "Tailscale") - Number(b.kind === "Tailscale"));
}

/** The names by which a browser may ask for it. Any other may be a hostile site's, pointed at this machine. */
export function hostNamesOf(host: string): string[] {
  const machine = hostname().replace(/\.local$/, "");
  const others = isWildcard(host) ? [...listOwnIps(), machine, `${machine}.local`] : [host];
  return [...LOOPBACK_NAMES, ...others.map((name) => inUrl(name).toLowerCase())];
}

export function isLoopback(host: string): boolean {
  return LOOPBACK_NAMES.includes(inUrl(host));
}

function kindOf(host: string): BoardAddress["kind"] {
  if (isLoopback(host)) return "Local";
  const ip = ipaddr.isValid(host) && ipaddr.parse(host);
  return TAILSCALE_RANGES.some((range) => ip && ip.kind() === range[0].kind() && ip.match(range)) ? "Tailscale" : "LAN";
}

function isWildcard(host: string): boolean {
  return host === "0.0.0.0" || host === "::";
}

function listOwnIps(): string[] {
  const entries = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return entries.filter(({ internal }) => !internal).map(({ address }) => address);
}

function inUrl(host: string): string {
  return ipaddr.IPv6.isValid(host) ? `[${host}]` : host;
}
