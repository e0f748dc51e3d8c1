import { describe, expect, test } from "bun:test";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { finish, inOrder, silence, until, write } from "../support/project.ts";
import { createCluster, held, SERVER_PROGRAM } from "./support.ts";

const TASK = ["-m", "Write b.txt", "--must-pass", "test -f b.txt", "--land"];
const writes = (text) => [write("b.txt", text), finish(`Wrote ${text}`)];

describe.skipIf(!SERVER_PROGRAM)("delivery", () => {
  test("the unit of a killed worker runs elsewhere, and a late duplicate is discarded", async () => {
    await using cluster = await createCluster();
    const { project } = cluster;
    const [never, late, right] = [held(writes("never")), held(writes("late")), held(writes("right"))];
    cluster.script = inOrder(never, late, right);
    const killed = await cluster.startWorker();
    const launch = cluster.launch("b", ...TASK);
    await never.asked;
    killed.kill("SIGKILL");
    await until(() => launch.output().includes("No worker is connected"));

    const frozen = await cluster.startWorker();
    await late.asked;
    frozen.kill("SIGSTOP");
    await cluster.startWorker();
    await right.asked;
    late.release();
    frozen.kill("SIGCONT");
    await until(() => /b (dropped|VERIFIED)/.test(frozen.output()));
    right.release();

    const { exit, all } = await launch.done;
    expect(all.match(/starts again/g)).toHaveLength(2);
    expect(exit).toBe(0);
    expect(project.read("b.txt")).toBe("right");
    expect(project.subjects()).toHaveLength(2);
    expect(project.runFile("b", "events.jsonl")).not.toContain("Wrote late");
  });

  test("a unit does not wait for ever on a worker that is connected but frozen", async () => {
    await using cluster = await createCluster();
    (await cluster.startWorker()).kill("SIGSTOP");
    const { exit, stdout, stderr } = await cluster.launch("b", ...TASK, "--timeout", "2s").done;

    expect(stderr).toContain("b QUEUED");
    expect(stdout).toContain(`No worker on ${cluster.server.url} took it in 2s.`);
    expect(exit).toBe(2);
    expect(await cluster.server.client().llen("gaffer:units-0:wait")).toBe(0);
  });

  test("a killed coordinator and a restarted server lose nothing", async () => {
    await using cluster = await createCluster();
    const { project, server } = cluster;
    const reply = held(writes("once"));
    cluster.script = inOrder(reply);

    const first = cluster.launch("b", ...TASK);
    await until(() => first.output().includes(`No worker is connected. Start one: gaffer work --queue ${server.url}`));
    await server.kill();
    await until(() => first.output().includes("cannot be reached"));
    expect((await project.gaffer("status", "b")).stdout).toContain(`WAITING (no server at ${server.url})`);
    await server.start();
    const worker = await cluster.startWorker();
    await reply.asked;
    first.kill("SIGKILL");
    await first.done;

    const second = cluster.launch("b", ...TASK);
    await until(() => second.output().includes("b WORKING"));
    second.kill("SIGKILL");
    reply.release();
    await until(() => worker.output().includes("b VERIFIED"));
    project.commit({ "other.txt": "The base has moved.\n" });

    expect((await cluster.launch("b", ...TASK).done).exit).toBe(0);
    expect(project.read("b.txt")).toBe("once");
    expect(cluster.requests).toHaveLength(1);
  });

  test("a server that has lost its data is sent the unit and the code again", async () => {
    await using cluster = await createCluster({ script: inOrder(writes("again")) });
    const { project, server } = cluster;
    const launch = cluster.launch("b", ...TASK);
    await until(() => launch.output().includes("WAITING"));
    await server.kill();
    rmSync(join(project.folder, "server", "appendonlydir"), { recursive: true });
    await server.start();
    await cluster.startWorker();

    const { exit, all } = await launch.done;
    expect(all).toContain("it is sent again");
    expect(exit).toBe(0);
    expect(project.read("b.txt")).toBe("again");
  });

  test("a job that was sent with other checks gives its work, but not its verdict", async () => {
    await using cluster = await createCluster();
    const { project } = cluster;
    const reply = held(writes("kept"));
    cluster.script = inOrder(reply);
    const worker = await cluster.startWorker();
    const launch = cluster.launch("b", ...TASK);
    await reply.asked;
    launch.kill("SIGKILL");
    reply.release();
    await until(() => worker.output().includes("b VERIFIED"));

    const { all } = await project.gaffer("continue", "b", "--must-pass", "test -f c.txt", "--rounds", "0");
    expect(all).toContain("OUTCOME: VERIFY-FAILED");
    expect(project.git("show", "fix/pi-b:b.txt")).toBe("kept");
    expect(cluster.requests).toHaveLength(1);
  });

  test("a message that comes after the worker has finished is answered in the same run, once", async () => {
    await using cluster = await createCluster();
    const { project } = cluster;
    const [first, second] = [held(writes("first")), held(writes("second"))];
    cluster.script = inOrder(first, second);
    const worker = await cluster.startWorker();
    const launch = cluster.launch("b", ...TASK);
    await first.asked;
    launch.kill("SIGKILL");
    first.release();
    await until(() => worker.output().includes("b VERIFIED"));

    const amend = () => project.start("continue", "b", "-m", "Say second instead", "--land");
    const killed = amend();
    await second.asked;
    killed.kill("SIGKILL");
    await killed.done;
    second.release();
    expect((await amend().done).exit).toBe(0);
    expect(project.read("b.txt")).toBe("second");
    expect(cluster.requests.map(({ body }) => body.split("Say second instead").length - 1)).toEqual([0, 1]);
  });

  test("a unit whose coordinator was killed can be stopped, and continued with its work", async () => {
    await using cluster = await createCluster();
    const { project } = cluster;
    const second = held([]);
    cluster.script = inOrder([write("b.txt", "half")], second, [finish("Went on")]);
    const worker = await cluster.startWorker();
    const launch = cluster.launch("b", ...TASK);
    await second.asked;
    launch.kill("SIGKILL");
    await launch.done;

    expect((await project.gaffer("stop", "--all")).stdout).toBe("b CANCELLED\n");
    await until(() => worker.output().includes("b CANCELLED"));
    expect((await project.gaffer("continue", "b", "--land")).exit).toBe(0);
    expect(project.read("b.txt")).toBe("half");
  });

  test("--local goes on from what a killed coordinator left on the queue, or without it if the server is gone", async () => {
    await using cluster = await createCluster();
    const { project } = cluster;
    const [second, never] = [held([]), held([])];
    cluster.script = inOrder([write("b.txt", "half")], second, never);
    await cluster.startWorker({ args: ["--concurrency", "2"] });
    for (const [name, reply] of Object.entries({ b: second, c: never })) {
      const launch = cluster.launch(name, ...TASK);
      await reply.asked;
      launch.kill("SIGKILL");
      await launch.done;
    }

    project.script = inOrder([finish("Went on")], writes("anew"));
    expect((await project.gaffer("continue", "b", "--local")).exit).toBe(0);
    expect(project.requests[0].body).toContain("half");
    expect((await project.gaffer("continue", "b", "--land")).exit).toBe(0);
    expect(project.read("b.txt")).toBe("half");
    expect(cluster.requests).toHaveLength(3);

    await cluster.server.kill();
    expect((await project.gaffer("continue", "c", "--local")).all).toMatch(/VERIFIED[\s\S]*is given up/);
    expect((await project.gaffer("stop", "--all")).exit).toBe(0);
  });

  test("work is kept apart if its branch has moved meanwhile", async () => {
    await using cluster = await createCluster();
    const { project } = cluster;
    const reply = held(writes("theirs"));
    cluster.script = inOrder(reply);
    await cluster.startWorker();
    const launch = cluster.launch("b", ...TASK);
    await reply.asked;
    const mine = project.git("commit-tree", "-p", "main", "-m", "Mine", "main^{tree}");
    project.git("branch", "fix/pi-b", mine);
    reply.release();

    const { exit, all } = await launch.done;
    expect(exit).toBe(1);
    expect(project.git("rev-parse", "fix/pi-b")).toBe(mine);
    expect(project.git("show", `${all.match(/refs\/gaffer\/salvage\/b\/\w+/)[0]}:b.txt`)).toBe("theirs");
  });

  test("a worker that is told to exit does not wait for ever for a server that is gone", async () => {
    const reply = held([]);
    await using cluster = await createCluster({ script: inOrder(reply) });
    const worker = await cluster.startWorker();
    cluster.launch("b", ...TASK);
    await reply.asked;
    await cluster.server.kill();
    worker.kill("SIGTERM");
    expect((await worker.done).exit).toBe(0);
  });

  test("a server that falls silent without hanging up is reported, and waited for", async () => {
    await using cluster = await createCluster();
    const { project, server } = cluster;
    const reply = held(writes("patient"));
    cluster.script = () => reply().then((calls) => ({ calls }));
    const worker = await cluster.startWorker();
    const launch = cluster.launch("b", ...TASK);
    await reply.asked;
    server.signal("SIGSTOP");
    await until(() => launch.output().includes("WAITING (no server") && worker.output().includes("cannot be reached"));
    server.signal("SIGCONT");
    reply.release();

    expect((await launch.done).exit).toBe(0);
    expect(project.subjects()).toHaveLength(2);
  });

  test("a worker keeps its unit while the delivery is held up on a slow link", async () => {
    await using cluster = await createCluster({ script: inOrder(writes("slow")) });
    const { server } = cluster;
    const [stuck, freed] = [Promise.withResolvers(), Promise.withResolvers()];
    const link = createServer((near) => {
      const far = connect(server.port, "127.0.0.1").on("error", () => {});
      far.pipe(near.on("error", () => {}));
      near.on("data", async (chunk) => {
        if (chunk.includes("gaffer:deliveries:")) {
          near.pause();
          stuck.resolve();
          await freed.promise;
          near.resume();
        }
        far.write(chunk);
      });
    });
    await once(link.listen(0, "127.0.0.1").unref(), "listening");
    await cluster.startWorker({ url: `redis://127.0.0.1:${link.address().port}` });
    const launch = cluster.launch("b", ...TASK);
    await stuck.promise;

    const redis = server.client();
    const [lock] = await redis.keys("*:lock");
    const expiry = await redis.pexpiretime(lock);
    await until(async () => (await redis.pexpiretime(lock)) !== expiry);
    expect(await redis.exists(lock)).toBe(1);
    freed.resolve();
    expect((await launch.done).exit).toBe(0);
    link.close();
  });

  test("stop names the units that it cannot reach, after those that it has stopped", async () => {
    await using cluster = await createCluster();
    const { project, server } = cluster;
    project.script = silence;
    const [away, here] = [cluster.launch("b", ...TASK), project.start("launch", "here", "-m", "Wait")];
    await until(() => away.output().includes("WAITING") && project.requests.length > 0);
    away.kill("SIGKILL");
    await Promise.all([away.done, server.kill()]);

    const { exit, stdout, stderr } = await project.gaffer("stop", "--all");
    expect(stdout).toBe("here CANCELLED\n");
    expect(stderr).toMatch(/Not stopped: b\. The queue at \S+ cannot be reached/);
    expect([exit, (await here.done).exit]).toEqual([1, 130]);
  });

  test("a unit that no worker takes ends, and leaves the queue", async () => {
    await using cluster = await createCluster({ script: silence });
    const { exit, all } = await cluster.launch("b", ...TASK, "--timeout", "1s").done;
    expect(all).toContain(`No worker on ${cluster.server.url} took it in 1s.`);
    expect(exit).toBe(2);
    expect(await cluster.server.client().keys("*:wait")).toBeEmpty();
  });
});
