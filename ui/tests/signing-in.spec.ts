import { button, field, link, submit } from "./support/screen";
import { serve } from "./support/server";
import { expect, PASSWORD, test } from "./support/test";

test("the printed link creates the first admin, once", async ({ page }) => {
  const { setupLink, stop } = await serve();
  const setUp = async (name: string) => {
    await page.goto(setupLink.href);
    await field(page, "Name").fill(name);
    await field(page, "Password").fill(PASSWORD);
    await button(page, "Create admin").click();
  };
  try {
    await page.goto(setupLink.origin);
    await expect(page.getByText("This shop has no admin yet")).toBeVisible();
    await setUp("First");
    await expect(page.getByText("No categories yet")).toBeVisible();
    await setUp("Second");
    await expect(page.getByRole("alert")).toBeVisible();
    await expect(page).toHaveURL(setupLink.href);
  } finally {
    await stop();
  }
});

test("signing in leads to the page that was asked for, and signing out ends it", async ({
  page,
}) => {
  await page.goto("/history");
  await field(page, "Name").fill("Maya");
  await field(page, "Password").fill("not her password");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toHaveText("That name and password do not match.");

  await field(page, "Password").fill(PASSWORD);
  await button(page, "Sign in").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("History");
  await expect(link(page, "Access")).toBeHidden();
  expect(await page.evaluate(() => document.cookie)).toBe("");

  await button(page, "Sign out").click();
  await expect(button(page, "Sign in")).toBeVisible();
  expect((await page.request.get("/v1/session")).status()).toBe(401);
});

test("a person whom the admin adds can sign in, until removed", async ({ page, visit }) => {
  const admin = await visit("/access", "Root");
  await button(admin, "Add a person").click();
  await field(admin, "Name").fill("Noor");
  await field(admin, "Password").fill(PASSWORD);
  await submit(admin);

  await page.goto("/");
  await field(page, "Name").fill("Noor");
  await field(page, "Password").fill(PASSWORD);
  await button(page, "Sign in").click();
  await expect(button(page, "New category")).toBeVisible();

  await button(admin, "Remove Noor").click();
  await submit(admin);
  await expect(button(page, "Sign in")).toBeVisible();
});
