import type { Page } from "@playwright/test";
import { FAR_OFF, ruledCategory } from "./support/decisions";
import { announces, button, card, link, press, shows } from "./support/screen";
import { expect, test } from "./support/test";

const panel = (page: Page) => page.getByRole("region", { name: "Products that are away" });

test("decisions about products that are away are seen, ended and undone", async ({
  shop,
  visit,
}) => {
  const category = await ruledCategory(shop, "ABCDEF");
  const [b, c, d] = [..."BCD"].map(category.sku);
  await category.change(
    { op: "pin", product: b, position: 1, until: FAR_OFF },
    { op: "hide", products: [c] },
    { op: "hold", products: [b, d] },
  );
  const page = await visit(category.path);
  await category.sendAway("F");
  await shows(page, "ABCDE");
  await expect(panel(page)).toHaveCount(0);

  await category.sendAway("BCD");
  await expect(panel(page)).toContainText("3 products are away");
  await button(page, "Review").click();
  const rows = panel(page).getByRole("listitem");
  await expect(rows).toHaveText([
    /Pinned at 1 until Mar 1, 2099, 9:00.AM · Held at 2/,
    /Hidden/,
    /Held at 4/,
  ]);
  const audit = await visit(category.path, "Ada");
  await button(audit, "Review").click();
  await expect(panel(audit).getByRole("listitem")).toHaveCount(3);
  await expect(panel(audit).getByRole("button")).toHaveText(["Review"]);

  await button(page, "Unpin: B").click();
  await announces(page, "Unpinned B It is still away");
  await expect(rows.first()).not.toContainText("Pinned");
  await press(page, "ControlOrMeta+z");
  await expect(rows.first()).toContainText("Pinned at 1");
  await button(page, "Unhide: C").click();
  await expect(rows).toHaveCount(2);
  await button(page, "Release: D").click();
  await expect(panel(page)).toContainText("1 product is away");
  await button(page, "Remove for good: B").click();
  await expect(panel(page)).toHaveCount(0);
  await button(page, "Undo").click();
  await expect(rows).toHaveText([/Pinned at 1/]);

  await category.bringBack("BCDF");
  await shows(page, "ABCDEF");
  await category.serves("BACDEF");
  await expect(card(page, "D")).not.toContainText("Held");
  await expect(panel(page)).toHaveCount(0);
});

test("history and Why is it here? tell of going away and coming back", async ({ shop, visit }) => {
  const category = await ruledCategory(shop, "ABCD");
  const [b, c] = [..."BC"].map(category.sku);
  await category.change({ op: "hold", products: [b], until: FAR_OFF });
  await category.change({ op: "hide", products: [c] });
  await category.sendAway("BC");
  await category.change({ op: "show", products: [c] });
  const removal = await category.change({ op: "remove", products: [c] });
  await shop.send("POST", `/changes/${removal.id}/undo`, {});
  await category.bringBack("B");

  const page = await visit(category.path, "Ada");
  await card(page, "B").dblclick();
  await expect(page.getByRole("region", { name: "Why is it here?" })).toContainText(
    /Held by Owner.*It is held until Mar 1, 2099.*Brought back to its place by its rule/,
  );
  await press(page, "Escape");
  await link(page.getByRole("navigation", { name: "Category" }), "History").click();
  await page.getByLabel("Show automatic changes").check();
  await expect(page.locator(".change p")).toContainText([
    "brought B back at 2",
    "Owner restored C as a product that is away",
    "Owner removed C for good while it was away",
    "Owner unhid C while it was away",
    "sent B away from 2, keeping its place",
    "Owner held B until Mar 1, 2099",
  ]);
});

test("a statement counts time away as a shortfall, and says who ended a pin early", async ({
  shop,
  visit,
}) => {
  const category = await ruledCategory(shop, "ABC");
  const product = category.sku("C");
  await category.change({ op: "pin", product, position: 1, until: FAR_OFF });
  await category.sendAway("C");
  const read = async () => (await shop.send("GET", `/placements?category=${category.id}`)).items[0];
  await expect.poll(async () => (await read()).other_seconds).toBeGreaterThan(1);
  await category.change({ op: "unpin", product });

  for (const path of ["/placements", "/placements/statement"]) {
    const page = await visit(`${path}?category=${category.id}`, "Ada");
    const row = page.getByRole("table", { name: "Placements" }).locator("tbody tr");
    await expect(row).toContainText(/Booked until Mar 1, 2099, 9:00:00.AM.*Ended early by Owner/);
    await expect(row.getByRole("cell").last()).toHaveText(/[1-9]\d* s/);
    await expect(page.locator(".totals > div")).toHaveText([
      /1 pin, 1 ended early$/,
      /^Delivered.* s\d\d?(\.\d)?%$/,
      /^Sold out0 s0%$/,
      /^Not in place.* s[1-9]\d?(\.\d)?%$/,
    ]);
  }
});
