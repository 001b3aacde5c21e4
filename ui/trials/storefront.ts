import { spawn } from "node:child_process";
import { join } from "node:path";
import type { Site } from "../tests/support/site";
import { PATH, printed, ROOT } from "./platforms/process";

export const SHOP_URL = "https://shop.example";

/** Runs `examples/storefront` as its README says. */
export async function startStorefront(site: Site, markets: string[], endcapUrl = site.baseURL) {
  const name = `shop-${crypto.randomUUID()}`;
  const { token } = await site.shop.send("POST", "/tokens", { name, role: "storefront" });
  const env = {
    PATH,
    PORT: "0",
    SHOP_URL,
    ENDCAP_URL: endcapUrl,
    ENDCAP_TOKEN: token,
    MARKETS: markets.join(),
  };
  const child = spawn("node", [join(ROOT, "examples/storefront/server.ts")], { env });
  return { url: await printed(child, /http:\/\/[\d.:]+/), stop: () => child.kill() };
}
