import { mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { Redis } from "ioredis";
import { machineFolder, programsFolder } from "../../lib/process/machine.ts";
import { isolatedEnvironment } from "../../lib/replay/isolation.ts";
import { startScriptedModel } from "../../lib/replay/model.ts";
import { createProject, until } from "../support/project.ts";

export const SERVER_PROGRAM = Bun.which("valkey-server") ?? Bun.which("redis-server");

function freePort() {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}

/** gaffer shares a machine's cores through its temp folder, so each machine has its own. */
function temp(folder) {
  const own = join(folder, "tmp", basename(machineFolder()));
  mkdirSync(own, { recursive: true });
  // Compiling pi for each machine would take longer than the test.
  symlinkSync(programsFolder(), join(own, basename(programsFolder())));
  return join(folder, "tmp");
}

/** A server on a free loopback port, with its files in `folder`. `flags` is a function of that port. */
export async function startServer(folder, { password, flags = () => [] } = {}) {
  mkdirSync(folder, { recursive: true });
  const port = freePort();
  const clients = [];
  let child = null;
  const server = {
    port,
    url: `redis://127.0.0.1:${port}`,
    async start() {
      const words = [
        "--bind",
        "127.0.0.1",
        "--port",
        String(port),
        "--dir",
        folder,
        "--save",
        "",
        "--appendonly",
        "yes",
      ];
      const command = [SERVER_PROGRAM, ...words, ...(password ? ["--requirepass", password] : []), ...flags(port)];
      child = Bun.spawn(command, { stdio: ["ignore", "pipe", "inherit"] });
      let output = "";
      for await (const chunk of child.stdout.values({ preventCancel: true })) {
        output += Buffer.from(chunk);
        if (output.includes("Ready to accept connections")) return;
      }
      throw new Error(`The server did not start: ${output}`);
    },
    signal: (name) => child.kill(name),
    async kill() {
      child.kill("SIGKILL");
      await child.exited;
    },
    client() {
      clients.push(new Redis({ host: "127.0.0.1", port, password, maxRetriesPerRequest: null }).on("error", () => {}));
      return clients.at(-1);
    },
    async [Symbol.asyncDispose]() {
      for (const client of clients) client.disconnect();
      await server.kill();
    },
  };
  await server.start();
  return server;
}

/**
 * A project, a server, and workers on demand. Each worker has its own home and model endpoint, and no checkout.
 * `cluster.script` answers them all, and is told which worker asks.
 */
export async function createCluster({ script, password, flags, ...options } = {}) {
  const resources = new AsyncDisposableStack();
  const project = resources.use(await createProject(options));
  const server = resources.use(await startServer(join(project.folder, "server"), { password, flags }));
  project.env.TMPDIR = temp(project.folder);
  let homes = 0;
  const cluster = {
    project,
    server,
    script,
    /** What the workers' models were asked. */
    requests: [],
    /** Starts `gaffer launch NAME --queue ...`. */
    launch: (name, ...args) => project.start("launch", name, "--queue", server.url, ...args),

    async startWorker({ args = [], env = {}, url = server.url } = {}) {
      const folder = join(project.folder, `machine-${++homes}`);
      const model = startScriptedModel((request) => {
        cluster.requests.push(request);
        return cluster.script(request, worker);
      });
      resources.use(model);
      const own = { ...isolatedEnvironment(folder, model.url), PI_WORK: "", TMPDIR: temp(folder), ...env };
      const worker = { folder, ...project.start("work", "--queue", url, ...args, { cwd: folder, env: own }) };
      resources.defer(async () => {
        worker.kill("SIGKILL");
        await worker.done;
      });
      const failure = worker.done.then(({ all }) => Promise.reject(new Error(`The worker exited: ${all}`)));
      await Promise.race([until(() => worker.output().includes("takes units")), failure]);
      return worker;
    },
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
  return cluster;
}

/** A reply that is held back until `release()`. `asked` resolves when it is wanted. */
export function held(reply) {
  const [asked, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const answer = async () => {
    asked.resolve();
    await released.promise;
    return reply;
  };
  return Object.assign(answer, { asked: asked.promise, release: released.resolve });
}
