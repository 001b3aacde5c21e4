import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const binary =
  process.env.ENDCAP_TEST_BINARY ?? resolve(import.meta.dirname, "../../../target/debug/endcap");

/** Runs `endcap serve` on a new shop, with a Postgres and a Redis of its own. */
export async function serve() {
  const folder = await mkdtemp(join(tmpdir(), "endcap-ui-"));
  // Under root, Postgres runs as another user, who has to get in.
  await chmod(folder, 0o755);
  const { PATH, HOME } = process.env;
  const env = {
    PATH,
    HOME,
    ENDCAP_DATA_DIR: join(folder, "data"),
    ENDCAP_LISTEN: "127.0.0.1:0",
    ENDCAP_TIMEZONE: "Asia/Tokyo",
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

  for await (const line of createInterface(child.stdout)) {
    const link = /http\S+\/setup#\S+/.exec(line)?.[0];
    if (link) return { setupLink: new URL(link), stop };
  }
  throw new Error(`endcap did not start:\n${log}`);
}
