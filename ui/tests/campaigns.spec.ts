import { button, card, drag, field, link, press, shows, submit } from "./support/screen";
import { expect, test } from "./support/test";

test("a campaign is drafted, previewed, scheduled and published", async ({ shop, visit }) => {
  const category = await shop.category("ABCD");
  const page = await visit(`${category.path}/campaigns`);
  await button(page, "New campaign").click();
  await field(page, "Name").fill("Spring sale");
  await submit(page);

  await drag(page, "D", "before", "A");
  await card(page, "B").click();
  await press(page, "h", "t", "ControlOrMeta+z");
  await expect(page.getByRole("status", { name: "Announcements" })).toContainText("Undone");
  await expect(button(page, "2 steps")).toBeVisible();
  await shows(page, "DABC");
  await button(page, "As shoppers see it").click();
  await shows(page, "DAC");
  await category.serves("ABCD");

  await button(page, "Schedule…").click();
  await field(page, "Starts").fill("2099-03-01T09:00");
  await submit(page);
  const { items } = await shop.send("GET", `/plans?category=${category.id}`);
  expect(items).toMatchObject([{ status: "scheduled", starts_at: "2099-03-01T00:00:00Z" }]);

  await link(page, "Campaigns").click();
  const upcoming = page.getByRole("table", { name: "Coming up" });
  await expect(upcoming).toContainText(/Mar 1, 2099, 9:00.AM/);
  await link(upcoming, "Spring sale").click();
  await button(page, "Publish now").click();
  await submit(page);
  await category.serves("DAC");
  await shows(page, "DABC");
});

test("deleting a running campaign takes it back", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const ops = [{ op: "move", products: [category.sku("C")], to: "top" }];
  const draft = { name: "Flash", ops, ends_at: "2099-01-01T00:00:00Z" };
  const { id } = await shop.send("POST", `${category.path}/plans`, draft);
  await shop.send("POST", `/plans/${id}/publish`);
  await category.serves("CAB");

  const page = await visit(`/campaigns/${id}`);
  await expect(page.getByText("Moved C to the top")).toBeVisible();
  await button(page, "Delete the campaign").click();
  await submit(page);
  await category.serves("ABC");
});
