import { announces, button, field, link, submit } from "./support/screen";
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

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await button(page, "Copy").click();
  await button(page, "Copied").waitFor();
  await expect(field(page, "Token")).toHaveValue(
    await page.evaluate(() => navigator.clipboard.readText()),
  );

  await button(page, "Done").click();
  await button(page, /Revoke web shop/).click();
  await submit(page);
  await expect.poll(status).toBe(401);
});

test("tokens of one name are told apart, from each other and from a person", async ({
  shop,
  visit,
  request,
}) => {
  const category = await shop.category("ABC");
  const tags = [];
  for (const name of "BC") {
    const { id, token } = await shop.send("POST", "/tokens", { name: "Owner", role: "admin" });
    const data = { ops: [{ op: "hide", products: [category.sku(name)] }] };
    const headers = { Authorization: `Bearer ${token}` };
    await request.post(`/v1${category.path}/changes`, { headers, data });
    tags.push(id.slice(-6));
  }
  const page = await visit(`${category.path}/history`, "Root");
  const changes = page.locator(".change");
  await expect(changes).toContainText([`Token ${tags[1]} hid C`, `Token ${tags[0]} hid B`]);
  await field(page, "Kind").selectOption("person");
  await expect(changes).toHaveText([/Owner added A/, /Owner saved/, /Owner created/]);
  await field(page, "Kind").selectOption("token");
  await link(changes.filter({ hasText: "hid B" }), "Owner").click();
  await expect(changes).toHaveText([/hid B/]);

  await link(page, "Access").click();
  await button(page, `Revoke Owner (${tags[0]})`).click();
  await submit(page);
  const auditor = await visit("/history/access", "Ada");
  await expect(auditor.locator(".change").first()).toContainText(
    `Root revoked OwnerToken ${tags[0]}`,
  );
});

test("health shows headroom, and rebuilds and renormalizes", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const { name } = await shop.send("PUT", category.path, { name: "Checked" });
  const page = await visit("/health", "Root");
  await field(page, "Find categories").fill(name);
  const row = page.getByRole("row", { name });
  await expect(row).toContainText(/\d+ drops/);
  await button(row, "Rebuild").click();
  await announces(page, "Rebuilt Checked");
  await expect(row).toContainText("In step");
  await button(row, "Renormalize").click();
  await announces(page, "Checked has room enough");
});
