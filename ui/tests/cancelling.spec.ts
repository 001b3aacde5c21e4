import {
  alerts,
  announces,
  button,
  card,
  field,
  pauseRequests,
  press,
  shows,
} from "./support/screen";
import { expect, test } from "./support/test";

test("what is cancelled while offline does not happen later", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path);
  await card(page, "A").dblclick();
  await button(page, "Delete…").click();
  await expect(button(page, "Delete")).toBeEnabled();
  await page.context().setOffline(true);
  await button(page, "Delete").click();
  await button(page, "Cancel").click();
  await announces(page, "Cancelled before it was saved");
  await button(page, "Close").click();

  // The move by key waits to be saved, and the two dialogs wait behind it.
  await card(page, "B").click();
  await press(page, "t", "m", "3", "Enter");
  await shows(page, "ACB");
  await button(page, "Cancel").click();
  await shows(page, "BAC");
  await press(page, "o");
  await button(page, "Sort").click();
  await press(page, "Escape");
  await alerts(page, "1 change will be saved");

  await page.context().setOffline(false);
  await announces(page, "Moved B to the top");
  await press(page, "h");
  await category.serves("AC");
});

test("bulk settings offer the ready recipes, stop when cancelled, and say how far they got", async ({
  shop,
  visit,
}) => {
  for (const id of "abc") await shop.send("PUT", `/categories/bulk-${id}`, { name: `Bulk ${id}` });
  const page = await visit("/?show=check&find=bulk");
  await field(page, "All 3").check();
  await button(page, "Settings for 3…").click();
  await page.getByRole("dialog").getByLabel("Recipe").selectOption("Clear the stock");
  const release = await pauseRequests(page, "**/categories/bulk-b");
  await button(page, "Apply").click();
  await page.getByText("Saving Bulk b").waitFor();
  await button(page, "Cancel").click();
  release();

  await alerts(page, "Cancelled. Saved 2 of 3 categories");
  expect((await shop.send("GET", "/recipes/clear-the-stock")).categories).toEqual([
    "bulk-a",
    "bulk-b",
  ]);
});

test("Escape does not lose the secret of a token that is being made", async ({ visit }) => {
  const page = await visit("/access", "Root");
  await button(page, "New token").click();
  const release = await pauseRequests(page, "**/v1/tokens");
  await page.keyboard.type("Storefront\n");
  await expect(button(page, "Close")).toBeDisabled();
  await press(page, "Escape", "Escape", "Escape");
  release();
  await expect(field(page, "Token")).not.toBeEmpty();
  await press(page, "Escape", "Escape");
  await button(page, "Done").click();
  await expect(page.getByRole("dialog")).toBeHidden();
});
