import { expect, type Locator, type Page } from "@playwright/test";

type Scope = Page | Locator;

export const button = (scope: Scope, name: string | RegExp) =>
  scope.getByRole("button", { name, exact: true });

export const link = (scope: Scope, name: string) => scope.getByRole("link", { name, exact: true });

export const field = (scope: Scope, label: string) => scope.getByLabel(label, { exact: true });

export const board = (page: Page) => page.getByRole("listbox", { name: "Products" });

export const card = (page: Page, name: string) =>
  page.locator(".card").filter({ has: page.getByTitle(name, { exact: true }) });

export const shows = (scope: Scope, letters: string) =>
  expect(scope.locator(".card-name")).toHaveText([...letters]);

export const announces = (page: Page, text: string) =>
  expect(page.getByRole("status", { name: "Announcements" })).toContainText(text);

export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function choose(page: Page, menu: string, item: string) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item }).click();
}

/** Presses the dialog's main button, and waits for it to close. */
export async function submit(page: Page) {
  await page.locator("dialog [type=submit]").click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Presses Save for a rule for members, checks what that says will happen, and confirms it. */
export async function saveRule(page: Page, outcome: string) {
  await button(page, "Save").click();
  await expect(page.getByRole("dialog", { name: "Save this rule?" })).toContainText(outcome);
  await button(page, "Save the rule").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

export async function startDrag(page: Page, name: string) {
  await card(page, name).hover();
  await page.mouse.down();
}

export async function dragOver(page: Page, side: "before" | "after", name: string) {
  await card(page, name).waitFor();
  const { x, y, width, height } = (await card(page, name).boundingBox())!;
  const part = side === "before" ? 0.2 : 0.8;
  await page.mouse.move(x + width * part, y + height * part, { steps: 3 });
}

export async function drag(page: Page, name: string, side: "before" | "after", anchor: string) {
  await startDrag(page, name);
  await dragOver(page, side, anchor);
  await page.mouse.up();
}

/** Keeps matching requests from reaching the server, until the function it returns is called. */
export async function pauseRequests(page: Page, url: string | RegExp) {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(url, (route) => released.then(() => route.continue()));
  return release;
}

export const pauseWrites = (page: Page) => pauseRequests(page, "**/changes");

// These count or list their matches. Asking about one element fails for good, with no second try,
// if several match for a moment.

export const alerts = (page: Page, text: string | RegExp) =>
  expect(page.getByRole("alert").filter({ hasText: text })).toHaveCount(1);

export const hasNoAlert = (page: Page) => expect(page.getByRole("alert")).toHaveCount(0);

export const suggests = (box: Locator, values: string[]) =>
  expect
    .poll(() =>
      box.evaluate(({ list }: HTMLInputElement) => [...list!.options].map(({ value }) => value)),
    )
    .toEqual(values);
