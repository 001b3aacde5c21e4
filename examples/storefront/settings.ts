import { env, exit, stderr } from "node:process";

function required(name: string, meaning: string) {
  if (env[name]) return env[name];
  stderr.write(`Set ${name} to ${meaning}.\n`);
  exit(2);
}

const list = (text = "") =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

export const settings = {
  endcapUrl: env.ENDCAP_URL ?? "http://127.0.0.1:8080",
  token: required(
    "ENDCAP_TOKEN",
    "a token from `endcap token create --name shop --role storefront`",
  ),
  shopUrl: required("SHOP_URL", "the address of the shop that has the products' own pages"),
  markets: list(env.MARKETS),
  facets: list(env.FACETS ?? "brand,options.Size,options.Color"),
  port: Number(env.PORT ?? 3000),
};
