import { expect } from "@playwright/test";
import type { Shop } from "../../tests/support/shop";
import { startMedusa } from "./medusa";
import { startVendure } from "./vendure";

export const PLATFORMS = { Medusa: startMedusa, Vendure: startVendure };

/** Waits until the pulls that were asked for have ended, and returns how they went. */
export async function pulled(shop: Shop) {
  const status = () => shop.send("GET", "/shop");
  await expect
    .poll(async () => (await status()).syncing, { timeout: 120_000, intervals: [200] })
    .toBe(false);
  return status();
}
