import { chromium } from "playwright-core";
import { scratchFolder } from "../support/scratch.ts";

export const CHROMIUM = Bun.which("chromium") ?? Bun.which("chromium-browser") ?? Bun.which("google-chrome");

const ONLY_LOOPBACK = [
  "--disable-background-networking",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Without a graphics card, turning spinners take most of a core. */
const DESK = { viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" };

/** A Chromium with a scratch home, which can reach no other host. */
export async function startBrowser() {
  const home = scratchFolder();
  const env = { PATH: process.env.PATH, HOME: home.path };
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ONLY_LOOPBACK, env });
  return {
    /** A page with storage of its own. `page.problems` gathers its script errors and breaches of the security policy. */
    async open(link, options = {}) {
      const page = await browser.newPage({ ...DESK, ...options });
      page.setDefaultTimeout(120_000);
      page.problems = [];
      page.on("pageerror", (error) => page.problems.push(error.message));
      page.on(
        "console",
        (message) => /Security Policy|Trusted/.test(message.text()) && page.problems.push(message.text()),
      );
      await page.goto(link);
      return page;
    },
    async [Symbol.asyncDispose]() {
      await browser.close();
      home[Symbol.dispose]();
    },
  };
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const follow = (page, name) => page.getByRole("link", { name }).first().click();
export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
export const stateIs = (page, state) => shows(page, ".title .badge", new RegExp(`^${state}$`));
