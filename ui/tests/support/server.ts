import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const SHOP_ZONE = "Asia/Tokyo";

const PID_FILES = { postgres: "postgres/data/postmaster.pid", redis: "redis/redis.pid" };

const binary =
  process.env.ENDCAP_TEST_BINARY ?? resolve(import.meta.dirname, "../../../target/debug/endcap");

/** Runs `endcap serve` on a new shop, with a Postgres and a Redis of its own. */
export async function serve(settings: Record<string, string> = {}) {
  const folder = await mkdtemp(join(tmpdir(), "endcap-ui-"));
  // Under root, Postgres runs as another user, who has to get in.
  await chmod(folder, 0o755);
  const { PATH, HOME } = process.env;
  const env = {
    PATH,
    HOME,
    ENDCAP_DATA_DIR: join(folder, "data"),
    ENDCAP_LISTEN: "127.0.0.1:0",
    ENDCAP_TIMEZONE: SHOP_ZONE,
    ...settings,
  };
  const child = spawn(binary, ["serve"], { env });
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));

  async function stop() {
    child.kill("SIGINT");
    await exited;
    await rm(folder, { recursive: true });
  }

  /** Runs a command on the same stores, and tells whether it succeeded and all that it printed. */
  const run = (args: string[], changes: Record<string, string> = {}) =>
    new Promise<{ ok: boolean; text: string }>((resolve) =>
      execFile(binary, args, { env: { ...env, ...changes } }, (error, out, errors) =>
        resolve({ ok: !error, text: out + errors }),
      ),
    );

  /** Stops one of the stores for as long as `meanwhile` takes. */
  async function whileStopped(store: keyof typeof PID_FILES, action: () => Promise<void>) {
    const servers = join(env.ENDCAP_DATA_DIR, "servers");
    // Endcap starts a private server again at once, unless it cannot open that server's log.
    const logFile = join(servers, `${store}.log`);
    await rm(logFile);
    await mkdir(logFile);
    process.kill(parseInt(await readFile(join(servers, PID_FILES[store]), "utf8")), "SIGINT");
    await action().finally(() => rm(logFile, { recursive: true }));
  }

  for await (const line of createInterface(child.stdout)) {
    const link = /http\S+\/setup#\S+/.exec(line)?.[0];
    if (link) return { setupLink: new URL(link), stop, whileStopped, run, folder, log: () => log };
  }
  throw new Error(`endcap did not start:\n${log}`);
}
