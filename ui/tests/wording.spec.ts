import { readFileSync } from "node:fs";
import { ApiError } from "../src/api/client";
import { explain } from "../src/api/explain";
import { readPrice } from "../src/lib/price";
import { typeDate } from "./support/input";
import {
  alerts,
  announces,
  button,
  card,
  choose,
  drag,
  field,
  press,
  shows,
  submit,
} from "./support/screen";
import { expect, PASSWORD, test } from "./support/test";

const API_TALK = /`|--\w|\w_\w|Bearer|Idempotency|\d\dT\d\d|\/v1|undefined/;

test("every code has words of its own, whatever the API said", () => {
  const document = readFileSync(new URL("../../docs/openapi.json", import.meta.url), "utf8");
  const codes = JSON.parse(document).components.schemas.Code.enum;
  expect(codes).toContain("conflict");
  const detail = "`base_version` at 2026-01-01T00:00:00Z needs --column or Authorization: Bearer";
  for (const code of codes) {
    const words = explain(new ApiError(422, { code, detail }));
    expect(words, code).toMatch(/^[A-Z].{15,}\.$/);
    expect(words, code).not.toMatch(API_TALK);
  }
});

test("every cause has words, even without its facts", () => {
  const document = readFileSync(new URL("../../docs/openapi.json", import.meta.url), "utf8");
  const { Code, RefusalCause } = JSON.parse(document).components.schemas;
  for (const cause of RefusalCause.enum) {
    // Causes and codes share one table.
    expect(Code.enum).not.toContain(cause);
    const words = explain(new ApiError(409, { code: "conflict", cause, detail: "as reported" }));
    expect(words, cause).toMatch(/^[A-Z“].{10,}\.$/);
    expect(words, cause).not.toMatch(API_TALK);
    expect(words, cause).not.toMatch(/\bplans?\b/i);
  }
});

test("the shop's own text passes through a refusal unchanged", () => {
  const detail = "Campaign “a_b; --plan” has no such step";
  expect(
    explain(new ApiError(424, { code: "shop_unavailable", cause: "shop_fault", detail })),
  ).toBe("Campaign “a_b; --plan” has no such step.");
  const names = { product: "a_b; --plan" };
  expect(explain(new ApiError(422, { code: "already_member", product: "p", names }))).toBe(
    "a_b; --plan is in this category already.",
  );
});

test("too many attempts are told apart from a busy server", async ({ page }) => {
  const json = { code: "too_many_requests" } as const;
  expect(explain(new ApiError(429, json))).toContain("busy with other reports");
  await page.goto("/");
  await field(page, "Name").fill("Kim");
  await field(page, "Password").fill(PASSWORD);
  await page.route("**/v1/session", (route) =>
    route.request().method() === "POST" ? route.fulfill({ status: 429, json }) : route.continue(),
  );
  await button(page, "Sign in").click();
  await alerts(page, "too many attempts");
});

test("a filter that names a deleted category says so", async ({ shop, visit }) => {
  const [category, gone] = [await shop.category("A"), await shop.category("")];
  await shop.send("DELETE", gone.path);
  const page = await visit(`${category.path}?where=${JSON.stringify({ in_category: gone.id })}`);
  await alerts(page, `“${gone.id}”, a category that has been deleted`);
});

test("prices are read in each notation", () => {
  for (const typed of ["1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5 €", "$1'234.5"]) {
    expect(readPrice(typed), typed).toBe("1234.5");
  }
  const inDinars = [",5", "12,", "0,125", "1.299", " "].map((typed) => readPrice(typed, "KWD"));
  expect(inDinars).toEqual(["0.5", "12", "0.125", "1.299", null]);
  for (const typed of ["-1", "1.2.3", "€", "1,234", "1.299", "0,125"])
    expect(() => readPrice(typed)).toThrow(typed);
});

test("refusals name products as their cards do, and no field of the API", async ({
  shop,
  visit,
}) => {
  const category = await shop.category(["Wool hat", "Silk tie"]);
  await category.change({ op: "pin", product: category.sku("Wool hat"), position: 1 });
  const page = await visit(category.path);
  await card(page, "Silk tie").click();
  await press(page, "p", "1", "Enter");
  await alerts(page, /pin for Wool hat at/);
  await field(page, "Position").fill("2");
  await typeDate(page, "Until", "2020-01-01T09:00");
  await button(page, "Pin").click();
  await alerts(page, /^The end .*has passed/);
  await expect(page.getByRole("alert")).not.toContainText(API_TALK);
});

test("an ended session is told, and signing in leads back to the page", async ({ shop, page }) => {
  const category = await shop.category("AB");
  const user = await shop.send("POST", "/users", {
    name: "Kim",
    role: "auditor",
    password: PASSWORD,
  });
  const signIn = async () => {
    await field(page, "Name").fill("Kim");
    await field(page, "Password").fill(PASSWORD);
    await button(page, "Sign in").click();
    await shows(page, "AB");
  };
  await page.goto(category.path);
  await signIn();
  await shop.send("PUT", `/users/${user.id}/password`, { password: PASSWORD });
  await expect(page.getByText("Your session has ended")).toBeVisible();
  await signIn();
});

test("a confirmation says what really happened, for shoppers too", async ({ shop, visit }) => {
  const [category, other] = [await shop.category("ABCD"), await shop.category("X")];
  await shop.send("PUT", other.path, { name: "Strangers" });
  const page = await visit(category.path);
  await card(page, "A").click();
  await press(page, "m", "5", "0", "0", "Enter");
  await announces(page, `Moved A to position 4 SKU ${category.sku("A")}`);
  await press(page, "b");
  await announces(page, "A is at position 4 already");

  await category.change({ op: "pin", product: category.sku("D"), position: 3 });
  await expect(card(page, "D")).toContainText("Pinned");
  await drag(page, "D", "before", "B");
  await announces(page, "Shoppers see it at 3, as it is pinned");

  await choose(page, "More for this order", "Copy an order");
  await page.getByRole("radio", { name: "Strangers" }).check();
  await submit(page);
  await announces(page, "Strangers has none of these products");
});
