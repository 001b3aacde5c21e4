import type { Page } from "@playwright/test";
import { tourDecisions } from "./support/decisions";
import { tourRecovery } from "./support/recovery";
import { button, card, link, press } from "./support/screen";
import { tourRules } from "./support/seed";
import { expect, test } from "./support/test";

const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true };

/** No control lies beside the screen, and no word of a table is broken. */
async function fits(page: Page, what: string) {
  await page.getByRole("heading", { level: 1 }).waitFor();
  await expect(page.locator(".loading, [aria-busy=true]")).toHaveCount(0);
  const faults = await page.evaluate(() => {
    const outside = [...document.querySelectorAll("a, button, input, select, td, h1, h2")]
      .filter((element) => {
        const { left, right, width } = element.getBoundingClientRect();
        return width > 0 && (left < 0 || right > innerWidth);
      })
      .map((element) => `outside: ${element.outerHTML}`);
    const broken = [...document.querySelectorAll("td strong")]
      .filter((name) => !name.textContent.includes(" "))
      .filter((name) => name.getBoundingClientRect().height > 30)
      .map((name) => `broken: ${name.textContent}`);
    return [...outside, ...broken];
  });
  expect.soft(faults, what).toEqual([]);
}

test("every page can be reached and read on a phone", async ({ shop, visit }) => {
  const category = await shop.category([
    "Weatherproof",
    "A mountaineering jacket with a long name",
  ]);
  await category.signal("sales", { Weatherproof: 1200 });
  const plan = await shop.send("POST", `${category.path}/plans`, { name: "Midsummer", ops: [] });
  const page = await visit("/", "Root", PHONE);
  await button(page, "Menu").tap();
  const sections = await page
    .getByRole("navigation", { name: /Main|Records|Setup/ })
    .getByRole("link")
    .allInnerTexts();
  expect(sections).toContain("Health");
  for (const section of sections) {
    await link(page.getByRole("navigation", { name: /Main|Records|Setup/ }), section).tap();
    await fits(page, section);
    await button(page, "Menu").tap();
  }
  await page.goto(`/campaigns/${plan.id}`);
  await fits(page, "a draft");

  await page.goto(category.path);
  await fits(page, "a category");
  for (const tab of await page
    .getByRole("navigation", { name: "Category" })
    .getByRole("link")
    .all()) {
    await tab.tap();
    await fits(page, await tab.innerText());
  }
  await link(page, "Compare").tap();
  await fits(page, "Compare");
});

test("the selection and the dialogs fit a phone", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit(category.path, "Maya", PHONE);
  await card(page, "B").tap();
  await fits(page, "a selection");
  await button(page, "To top").tap();
  await category.serves("BA");
  for (const key of ["i", "m", "p", "a", "v", "o", "c", "e"]) {
    await press(page, key);
    await page.getByRole("dialog").waitFor();
    await fits(page, `the dialog of ${key}`);
    await button(page, "Close").tap();
  }
});

test("filters, recipes and the morning's check fit a phone", async ({ shop, visit }) => {
  await tourRules(shop, await visit("/", "Maya", PHONE), fits);
});

test("what is away, held or running fits a phone", async ({ shop, visit }) => {
  await tourDecisions(shop, await visit("/", "Maya", PHONE), fits);
});

test("notices, undoing many, restoring and edits fit a phone", async ({ shop, visit }) => {
  await tourRecovery(shop, await visit("/", "Maya", PHONE), fits);
});
