import { expect } from "@playwright/test";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, rm, writeFile } from "node:fs/promises";
import { existsSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** nginx with TLS and gzip before an origin, and otherwise with its defaults. */
export async function nginx(origin: string) {
  const [cwd, port] = [await mkdtemp(join(tmpdir(), "endcap-nginx-")), await freePort()];
  await chmod(cwd, 0o755);
  const certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert";
  execFileSync("openssl", certificate.split(" "), { cwd, stdio: "pipe" });
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  await writeFile(
    join(cwd, "nginx.conf"),
    `daemon off; pid pid; events {}
     http {
       access_log off; gzip on; gzip_types *;
       ${folders.map((name) => `${name}_temp_path ${name};`).join(" ")}
       server {
         listen 127.0.0.1:${port} ssl; ssl_certificate cert; ssl_certificate_key key;
         location / { proxy_pass ${origin}; }
       }
     }`,
  );
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/usr/local/sbin` };
  const child = spawn("nginx", ["-p", cwd, "-c", "nginx.conf", "-e", "log"], { env });
  const exited = once(child, "exit");
  // It writes this file once it listens.
  await expect.poll(() => existsSync(join(cwd, "pid"))).toBe(true);
  return {
    url: `https://127.0.0.1:${port}`,
    async stop() {
      child.kill();
      await exited;
      await rm(cwd, { recursive: true });
    },
  };
}
