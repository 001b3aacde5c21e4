import { alerts, announces, button, field, link, submit } from "./support/screen";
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
    await page.context().clearCookies();
    await page.goto(setupLink.href);
    await expect(page.getByRole("heading")).toHaveText("This link has been used");
    await link(page, "Sign in").click();
    await field(page, "Name").fill("First");
    await field(page, "Password").fill(PASSWORD);
    await expect(link(page, "Use single sign-on")).toBeHidden();
    await button(page, "Sign in").click();

    await link(page, "Access").click();
    await button(page, "Set the password of First").click();
    await field(page, "Password").fill("another password");
    await submit(page);
    await page.reload();
    await button(page, "Edit First").click();
    await field(page, "Role").selectOption("auditor");
    await button(page, "Save").click();
    await alerts(page, "“First” is the last admin");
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

test("a person whom the admin adds can sign in, until removed", async ({
  page,
  visit,
  request,
}) => {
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

  await button(admin, "Edit Noor").click();
  await field(admin, "Role").selectOption("auditor");
  await submit(admin);
  await page.reload();
  await expect(page.locator(".account")).toContainText("Auditor");

  await button(page, "Change your password").click();
  await field(page, "Current password").fill("not her password");
  await field(page, "New password").fill("another password");
  await button(page, "Change").click();
  await alerts(page, "That is not your current password.");
  await field(page, "Current password").fill(PASSWORD);
  await submit(page);
  await announces(page, "Changed your password");

  await button(page, "Sign out").click();
  const guess = { data: { name: "Noor", password: "a wrong guess" } };
  await expect
    .poll(async () => (await request.post("/v1/session", guess)).status(), { intervals: [0] })
    .toBe(429);
  await field(page, "Name").fill("Noor");
  await field(page, "Password").fill("another password");
  await button(page, "Sign in").click();
  await expect(page.locator(".account")).toContainText("Noor");

  await button(admin, "Remove Noor").click();
  await submit(admin);
  await expect(button(page, "Sign in")).toBeVisible();
});
