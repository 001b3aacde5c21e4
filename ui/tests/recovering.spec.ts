import { typeDate } from "./support/input";
/** Undoing many changes, and restoring a past order. */

import type { Page } from "@playwright/test";
import { reversing } from "./support/decisions";
import { tokenNamed, toTop } from "./support/recovery";
import { alerts, announces, button, card, field, shows, submit } from "./support/screen";
import { expect, test } from "./support/test";

const undoFromToast = (page: Page) =>
  button(page.getByRole("status", { name: "Announcements" }), "Undo").click();

test("all that someone did is undone, around a conflict", async ({ shop, visit, request }) => {
  const [first, second] = [await shop.category("ABC"), await shop.category("DEF")];
  const intern = await tokenNamed(shop, request, "Intern");
  await intern("POST", `${first.path}/changes`, { ops: [toTop(first, "C")] });
  await intern("POST", `${second.path}/changes`, { ops: [toTop(second, "E")] });
  await intern("POST", `${second.path}/changes`, { ops: [toTop(second, "F")] });
  await intern("PATCH", "/products", { products: [{ id: first.sku("A"), name: "Z" }] });
  await second.change({ op: "move", products: [second.sku("F")], to: { position: 2 } });

  // The end of this filter has not passed, which the server would refuse.
  const page = await visit("/history?actor=Intern&last=2099-01-01");
  await button(page, "Undo all of these…").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(
    "3 changes in 2 categories, and alters the details of 1 product",
  );
  await expect(field(dialog, "What is undone").getByRole("listitem")).toHaveCount(2);
  await expect(field(dialog, "Conflicts")).toContainText(/1 change cannot.*Owner moved F/);

  await intern("POST", `${first.path}/changes`, {
    ops: [{ op: "hide", products: [first.sku("B")] }],
  });
  await field(dialog, "Reason").fill("A bad morning");
  await submit(page);
  await announces(page, "Undid 3 changes");
  await first.serves("AC");
  expect((await first.history())[0]).toMatchObject({ actor: "Maya", reason: "A bad morning" });
  await expect(page.locator(".change").filter({ hasText: "Undone" })).toHaveCount(3);

  await undoFromToast(page);
  await first.serves("CZ");
  await second.serves("EFD");
});

test("a conflict that comes after the preview is told, and previewed", async ({
  shop,
  visit,
  request,
}) => {
  const category = await shop.category("ABC");
  const temp = await tokenNamed(shop, request, "Temp");
  await temp("POST", `${category.path}/changes`, { ops: [toTop(category, "C")] });
  await temp("POST", `${category.path}/changes`, {
    ops: [{ op: "hide", products: [category.sku("A")] }],
  });
  const page = await visit(`${category.path}/history?actor=Temp`);
  await button(page, "Undo all of these…").click();
  await button(page, "Undo 2 changes").waitFor();
  await category.change({ op: "move", products: [category.sku("C")], to: { position: 2 } });
  await button(page, "Undo 2 changes").click();
  await alerts(page, /Nothing was undone/);
  await button(page, "Undo 1 change").click();
  await category.serves("ACB");
});

test("the whole history is undone only from a given time", async ({ shop, visit }) => {
  const category = await shop.category("A");
  const page = await visit(`${category.path}/history`);
  await button(page, "Undo all of these…").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("the very beginning");
  await expect(button(dialog, "Undo")).toBeDisabled();
  await typeDate(page, "Only those since", "2099-01-01T09:00");
  await alerts(page, /in the future/);
  await typeDate(page, "Only those since", "2020-01-01T09:00");
  await expect(button(dialog, /^Undo \d+ changes/)).toBeEnabled();
  await expect(dialog).toContainText(`This deletes Shelf ${category.id.slice(1)},`);
});

test("a category is restored to a version, and that is undone", async ({ shop, visit }) => {
  const category = await shop.category("ABCD");
  await category.change(toTop(category, "D"), { op: "hide", products: [category.sku("B")] });
  const auditor = await visit(`${category.path}?version=2`, "Ada");
  await expect(auditor.getByText("After Owner added")).toBeVisible();
  await expect(button(auditor, "Restore this…")).toHaveCount(0);

  const page = await visit(`${category.path}?version=2`);
  await button(page, "Restore this…").click();
  await expect(field(page, "What changes")).toContainText("1 unhidden");
  await submit(page);
  await expect(page).toHaveURL(category.path);
  await shows(page, "ABCD");
  await category.serves("ABCD");
  await undoFromToast(page);
  await category.serves("DAC");

  await category.change({ op: "restore", at: (await category.history()).at(-2).at });
  await card(page, "D").dblclick();
  await expect(page.getByText("an earlier order was restored")).toBeVisible();
});

test("many categories are restored as one change", async ({ shop, visit }) => {
  const [moved, ranked, same] = [
    await shop.category("AB"),
    await shop.category("CD"),
    await shop.category("E"),
  ];
  const { at } = (await same.history())[0];
  const later = await shop.category("F");
  for (const { id, path } of [moved, ranked, same, later])
    await shop.send("PUT", path, { name: `Many ${id}` });
  await moved.change(toTop(moved, "B"));
  await reversing(shop, ranked.id);
  await shop.send("PUT", ranked.path, { recipe: ranked.id });
  await ranked.serves("DC");

  const page = await visit(`${moved.path}?at=${at}`);
  await button(page, "Restore this…").click();
  await field(page, "Restore other categories too").check();
  await field(page.getByRole("dialog"), "Find categories").fill("Many");
  await button(page, "Choose all 4 found").click();
  await expect(field(page, "What changes").getByRole("listitem")).toHaveText([
    /moved/,
    /moved/,
    /like that already/,
    /Left out/,
  ]);
  await expect(page.getByText(`A recipe ranks Many ${ranked.id} again`)).toBeVisible();
  await button(page, "Restore 2 categories").click();
  await announces(page, "Restored 2 categories");
  await moved.serves("AB");
  await ranked.serves("CD");
  expect((await shop.send("GET", "/plans")).items).toEqual([]);

  await undoFromToast(page);
  await moved.serves("BA");
  await ranked.serves("DC");
});
