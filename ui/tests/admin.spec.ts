import { announces, button, field, submit } from "./support/screen";
import { expect, test } from "./support/test";

test("a new token works until it is revoked", async ({ shop, visit, request }) => {
  const category = await shop.category("A");
  const page = await visit("/access", "Root");
  await button(page, "New token").click();
  await field(page, "Name").fill("web shop");
  await button(page, "Create").click();
  const headers = { Authorization: `Bearer ${await field(page, "Token").inputValue()}` };
  const status = async () => (await request.get(`/v1${category.path}/top`, { headers })).status();
  expect(await status()).toBe(200);

  await button(page, "Done").click();
  await button(page, "Revoke web shop").click();
  await submit(page);
  await expect.poll(status).toBe(401);
});

test("health shows headroom, and rebuilds and renormalizes", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const { name } = await shop.send("PUT", category.path, { name: "Checked" });
  const page = await visit("/health", "Root");
  await field(page, "Search categories").fill(name);
  const row = page.getByRole("row", { name });
  await expect(row).toContainText(/\d+ drops/);
  await button(row, "Rebuild").click();
  await announces(page, "Rebuilt Checked");
  await expect(row).toContainText("In step");
  await button(row, "Renormalize").click();
  await announces(page, "Checked has room enough");
});
