import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { freePort } from "../../tests/support/proxy";
import { serve } from "../../tests/support/server";

export const ROOT = resolve(import.meta.dirname, "../../..");

/** Node 24 comes first, where `scripts/install` has had to fetch it. */
export const PATH = [join(ROOT, "target/tools/node24/bin"), process.env.PATH].join(delimiter);

const TICKS_PER_SECOND = 100;

/** Waits for the line of a child's output that matches, and fails with all that it printed if none does. */
export function printed(child: ChildProcess, pattern: RegExp) {
  let log = "";
  child.stderr!.on("data", (chunk) => (log += chunk));
  return new Promise<string>((resolve, reject) => {
    createInterface(child.stdout!).on("line", (line) => {
      log = `${log.slice(-20_000)}${line}\n`;
      const match = pattern.exec(line);
      if (match) resolve(match[0]);
    });
    child.on("close", () => reject(new Error(`${child.spawnargs.join(" ")} ended:\n${log}`)));
  });
}

/** A process's parent, and the processor time of itself and of its ended children. Linux only. */
function usage(pid: number | string) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)!.split(" ");
  const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  return { parent: Number(fields[1]), seconds: ticks / TICKS_PER_SECOND };
}

/** Prepares to run a platform from `tests/platforms` on loopback, with a Postgres of its own. */
export async function platformProcess(name: string, args: (port: number) => string[]) {
  // Endcap knows how to run a private Postgres on any machine, so one that stays idle lends its own.
  const lender = await serve();
  const postgres = join(lender.folder, "data/servers/postgres");
  const cwd = join(ROOT, "tests/platforms", name);
  const { Client } = createRequire(join(cwd, "package.json"))("pg");
  const client = new Client({ host: postgres, user: "endcap", database: "postgres" });
  await client.connect();
  await client.query("CREATE DATABASE platform");
  await client.end();

  const port = await freePort();
  const env = {
    PATH,
    HOME: lender.folder,
    PORT: String(port),
    NODE_ENV: "production",
    DATABASE_URL: `postgresql://endcap@${encodeURIComponent(postgres)}:5432/platform?sslmode=disable`,
    MEDUSA_DISABLE_TELEMETRY: "true",
    VENDURE_DISABLE_TELEMETRY: "true",
  };
  let child: ChildProcess | undefined;

  // A platform whose set-up fails is never stopped by its test.
  process.once("exit", () => {
    child?.kill("SIGKILL");
    lender.stop().catch(() => undefined);
  });

  async function kill() {
    const running = child;
    child = undefined;
    if (running?.kill("SIGKILL")) await once(running, "exit");
  }

  return {
    url: `http://127.0.0.1:${port}`,
    kill,
    async run(...args: string[]) {
      const command = spawn("node", args, { cwd, env });
      const failure = printed(command, /$^./).catch((error: Error) => error);
      const [status] = await once(command, "exit");
      if (status !== 0) throw await failure;
    },
    async start() {
      child = spawn("node", args(port), { cwd, env });
      await printed(child, /Server is ready/);
    },
    async stop() {
      await kill();
      await lender.stop();
    },
    /** The processor time that the platform and its Postgres have taken. */
    cpuSeconds() {
      const postmaster = parseInt(readFileSync(join(postgres, "data/postmaster.pid"), "utf8"));
      const ofBackend = (pid: string) => {
        try {
          const { parent, seconds } = usage(pid);
          return parent === postmaster ? seconds : 0;
        } catch {
          return 0;
        }
      };
      const backends = readdirSync("/proc").map(ofBackend);
      return backends.reduce(
        (a, b) => a + b,
        usage(child!.pid!).seconds + usage(postmaster).seconds,
      );
    },
  };
}

export type PlatformProcess = Awaited<ReturnType<typeof platformProcess>>;
