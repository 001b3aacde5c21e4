import { formatExactDateTime, fromInput, setShopZone, toInput } from "../src/lib/time";
import { hasDate, paste, typeInDate } from "./support/input";
import { alerts, button, card, field, press, submit } from "./support/screen";
import { expect, test } from "./support/test";

test("a typed date is the one that each report and past view goes by", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit("/");
  for (const [path, label, keys, inAddress] of [
    ["/placements", "From", "11 01 2020", "first=2020-11-01"],
    ["/placements", "To", "1/2/2021", "last=2021-01-02"],
    ["/history", "From", "11012020", "first=2020-11-01"],
    ["/exposure", "A day in the period", "11 01 2020", "date=2020-11-01"],
    [`${category.path}?version=2`, "As it was", "11 01 2020 09:30:05 p", "at=2020-11-01T12:30:05"],
    [`${category.path}/compare`, "Earlier", "11 01 2020 9:30:05 a", "from=2020-11-01T00:30:05"],
  ]) {
    await page.goto(path);
    await expect(page.locator(".loading, [aria-busy=true]")).toHaveCount(0);
    await typeInDate(page, label, keys);
    await expect.poll(() => decodeURIComponent(page.url())).toContain(inAddress);
  }
});

test("a form is not sent with half a time, a short year or a day that does not exist", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  const page = await visit(category.path);
  await card(page, "B").click();
  await press(page, "p");
  for (const [keys, fault] of [
    ["03012099", "Fill in the whole date and time"],
    ["030126/0900a", "four digits"],
    ["02312099 0900a", "no such date"],
  ]) {
    await typeInDate(page, "Until", keys);
    await page.locator("dialog [type=submit]").click();
    await alerts(page, fault);
  }
  expect((await category.history())[0].action).toBe("add");

  await typeInDate(page, "Until", "0301");
  await press(page, "Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  expect((await category.history())[0].pin.until).toBe("2099-03-01T00:00:00Z");
});

test("a date is pasted, or chosen in a calendar that opens over a dialog", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  const page = await visit(category.path);
  await card(page, "B").click();
  await press(page, "Shift+H");
  await paste(field(page, "Until").getByRole("spinbutton").first(), "2099-03-01 09:15");
  await hasDate(page, "Until", "2099-03-01T09:15");
  await button(page, "Until: calendar").click();
  await press(page, "Escape");
  await button(page, "Until: calendar").click();
  await button(page, /March 17, 2099/).click();
  await submit(page);
  expect((await category.history())[0].hidden_until).toBe("2099-03-17T00:15:00Z");
});

test("the hour that comes twice in October has its offset", () => {
  setShopZone("Europe/Berlin");
  for (const [time, typed, offset] of [
    ["2026-10-25T00:30:00Z", "2026-10-25T02:30+02:00", "UTC+02:00"],
    ["2026-10-25T01:30:00Z", "2026-10-25T02:30+01:00", "UTC+01:00"],
    ["2026-10-25T02:30:00Z", "2026-10-25T03:30", undefined],
  ] as const) {
    expect([toInput(time), fromInput(typed)]).toEqual([typed, time]);
    expect(/UTC.*/.exec(formatExactDateTime(time))?.[0]).toBe(offset);
  }
});
