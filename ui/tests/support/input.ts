/** Typing and pasting as a person does. Playwright's `fill` sets a value at once, which hides faults. */

import { expect, type Locator, type Page } from "@playwright/test";
import { button, field } from "./screen";

/** Copies text with the keyboard from another page, and pastes it in place of a field's text. */
export async function paste(box: Locator, text: string) {
  const other = await box.page().context().newPage();
  await other.setContent("<textarea></textarea>");
  await other.locator("textarea").fill(text);
  await other.keyboard.press("ControlOrMeta+a");
  await other.keyboard.press("ControlOrMeta+c");
  await other.close();
  await box.page().bringToFront();
  await box.click();
  await box.page().keyboard.press("ControlOrMeta+a");
  await box.page().keyboard.press("ControlOrMeta+v");
}

export async function typeInDate(page: Page, label: string, keys: string) {
  await field(page, label).getByRole("spinbutton").first().click();
  await page.keyboard.type(keys);
}

/** Types an ISO date or time, in the sequence of a browser in the United States. */
export async function typeDate(page: Page, label: string, iso: string) {
  const [year, month, day, hour, minute, second = "00"] = iso.split(/\D/);
  const hasSeconds = (await field(page, label).locator("[data-type=second]").count()) > 0;
  const clock = hour && String(Number(hour) % 12 || 12).padStart(2, "0") + minute;
  const time = clock ? `${clock}${hasSeconds ? second : ""}${Number(hour) < 12 ? "a" : "p"}` : "";
  await typeInDate(page, label, `${month}${day}${year}${time}`);
}

export async function clearDate(page: Page, label: string) {
  await button(page, `${label}: calendar`).click();
  await button(page.locator(":popover-open"), "Clear").click();
}

/** The value that a date field would submit. */
export const dateIn = (page: Page, label: string) =>
  page
    .locator(".date-field")
    .filter({ has: field(page, label) })
    .locator("input");

export const hasDate = (page: Page, label: string, iso: string) =>
  expect(dateIn(page, label)).toHaveValue(iso);
