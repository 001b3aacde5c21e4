import { clearDate, hasDate, typeDate } from "./support/input";
import {
  alerts,
  announces,
  button,
  card,
  choose,
  drag,
  field,
  link,
  press,
  shows,
  submit,
} from "./support/screen";
import { FAR_OFF, publish, reversing } from "./support/decisions";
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
  await typeDate(page, "Starts", "2099-03-01T09:00");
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

test("one campaign runs in many categories, is extended, and ends in all", async ({
  shop,
  visit,
}) => {
  const [hats, caps, socks] = [
    await shop.category("ABC"),
    await shop.category("XY"),
    await shop.category("S"),
  ];
  await caps.change({ op: "add", products: [hats.sku("C")] });
  for (const [category, name] of [
    [hats, "Headwear hats"],
    [caps, "Headwear caps"],
    [socks, "Socks"],
  ] as const) {
    await shop.send("PUT", category.path, { name });
  }
  const page = await visit("/campaigns");
  await button(page, "New campaign").click();
  await field(page, "Name").fill("Heads up");
  await button(page, /^Choose all \d+$/).click();
  await expect(page.getByRole("checkbox", { name: "Socks" })).toBeChecked();
  await button(page, "None").click();
  await field(page, "Find categories").fill("headwear");
  await button(page, "Choose all 2 found").click();
  await submit(page);

  await field(page, "Preview in").selectOption("Headwear hats");
  await shows(page, "ABC");
  await card(page, "C").click();
  await press(page, "t");
  await expect(button(page, "1 step")).toBeVisible();
  await button(page, "Next category").click();
  await shows(page, "CXY");
  await caps.serves("XYC");

  await choose(page, "More for this campaign", "Categories…");
  await page.getByRole("checkbox", { name: "Socks" }).check();
  await submit(page);
  await button(page, "Schedule…").click();
  await typeDate(page, "Ends", "2099-01-01T09:00");
  await submit(page);
  await button(page, "Publish now").click();
  await submit(page);
  await announces(page, "Published Heads up in 3 categories");
  await Promise.all([hats.serves("CAB"), caps.serves("CXY")]);

  await button(page, "Change the end…").click();
  await typeDate(page, "Ends", "2099-02-01T09:00");
  await submit(page);
  const overview = await visit("/campaigns", "Ada");
  const spell = overview
    .getByRole("region", { name: "Timeline" })
    .getByRole("link", { name: "Heads up" });
  await expect(spell).toContainText(/Running.*Feb 1, 2099, 9:00/);

  await button(page, "End now").click();
  await submit(page);
  await Promise.all([hats.serves("ABC"), caps.serves("XYC")]);
  await expect(spell).toContainText("Ended");
});

test("a double-booked pin is refused in its dialog, and any step can be removed", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABCDE");
  const plan = await shop.send("POST", `${category.path}/plans`, { name: "Pins", ops: [] });
  const page = await visit(`/campaigns/${plan.id}`);
  await card(page, "A").click();
  await press(page, "h");
  await card(page, "D").click();
  await press(page, "p", "1");
  await submit(page);
  await card(page, "E").click();
  await press(page, "p", "1", "Enter");
  await alerts(page, /D at position 1/);
  await button(page, "Cancel").click();
  await card(page, "B").click();
  await press(page, "m", "9", "9", "Enter");
  await announces(page, "Moved B to position 5");

  await page.reload();
  await button(page, "3 steps").click();
  await button(page, "Remove step 2").click();
  await expect(page.locator(".steps li")).toHaveText(["Hid A", "Moved B to position 99"]);
  await button(page, "Close").click();
  await expect(card(page, "D")).not.toContainText("Pinned");
});

test("a schedule is refused in the shop's words and time", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const draft = (name: string, product: string, times = {}) =>
    shop.send("POST", `${category.path}/plans`, {
      name,
      ops: [{ op: "pin", product: category.sku(product), position: 1 }],
      ...times,
    });
  const { id } = await draft("Second", "A");
  await draft("First", "B", { starts_at: "2099-03-01T00:00:00Z", ends_at: "2099-04-01T00:00:00Z" });
  const page = await visit(`/campaigns/${id}`);
  await button(page, "Schedule…").click();
  for (const [start, end, message] of [
    ["2020-01-15T09:00", "", /^The start .*Jan 15, 2020, 9:00/],
    ["2099-03-10T09:00", "2099-03-09T09:00", /^The end .*after the start/],
    ["2099-03-10T09:00", "2099-03-12T09:00", /“First” pins B at position 1/],
  ] as const) {
    await typeDate(page, "Starts", start);
    await typeDate(page, "Ends", end);
    await button(page, "Save").click();
    await alerts(page, message);
  }
  expect(await shop.send("GET", `/plans/${id}`)).toMatchObject({ status: "draft" });
});

test("two people on one draft lose nothing, and see each other's work", async ({ shop, visit }) => {
  const category = await shop.category("ABCD");
  const { id } = await shop.send("POST", `${category.path}/plans`, { name: "Shared", ops: [] });
  const [maya, jonas] = [await visit(`/campaigns/${id}`), await visit(`/campaigns/${id}`, "Jonas")];

  // Maya's save is under way while Jonas saves.
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await maya.route("**/plans/*", async (route) => {
    if (route.request().method() === "PUT") await released;
    await route.continue();
  });
  const sent = maya.waitForRequest((request) => request.method() === "PUT");
  await drag(maya, "D", "before", "A");
  await sent;
  await card(jonas, "B").click();
  await press(jonas, "b");
  await expect(button(jonas, "1 step")).toBeVisible();
  release();
  for (const page of [maya, jonas]) await shows(page, "DACB");

  await button(jonas, "Undo").click();
  await shows(maya, "DABC");

  for (const page of [maya, jonas]) await button(page, "Schedule…").click();
  await field(jonas, "Name").fill("Ours");
  await typeDate(maya, "Starts", "2099-03-01T09:00");
  await submit(maya);
  await hasDate(jonas, "Starts", "2099-03-01T09:00");
  await submit(jonas);
  await expect(maya.getByRole("heading", { level: 1 })).toHaveText("Ours");
  expect(await shop.send("GET", `/plans/${id}`)).toMatchObject({
    status: "scheduled",
    starts_at: "2099-03-01T00:00:00Z",
  });
});

test("an open page shows a campaign fail, and editing it makes it a draft", async ({
  shop,
  visit,
}) => {
  const [category, model] = [await shop.category("AB"), await shop.category("X")];
  const draft = {
    name: "Doomed",
    ops: [{ op: "copy", from: model.id }],
    starts_at: "2099-01-01T00:00:00Z",
  };
  const { id } = await shop.send("POST", `${category.path}/plans`, draft);
  const page = await visit(`/campaigns/${id}`);
  const status = page.locator(".page-note .badge");
  await expect(status).toHaveText("Scheduled");
  await shop.send("PUT", `/plans/${id}`, { starts_at: new Date(Date.now() + 5000) });
  await shop.send("DELETE", model.path);
  await expect(status).toHaveText("Failed");
  await alerts(page, "It could not start");
  await alerts(page, /There is no category “Shelf \d+” to copy from/);

  await button(page, "1 step").click();
  await button(page, "Remove step 1").click();
  await expect(status).toHaveText("Draft");
});

test("a draft saves moves as positions, and shows the category as at its start", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABCDEFGH");
  const ops = [{ op: "move", products: [category.sku("H")], to: "top" }];
  const thisWeek = await publish(shop, category, { name: "This week", ops, ends_at: FAR_OFF });
  const { id } = await shop.send("POST", `${category.path}/plans`, { name: "Next week", ops: [] });
  const page = await visit(`/campaigns/${id}`);
  await expect(page.getByText("as if it started now")).toBeVisible();
  await shows(page, "HABCDEFG");
  await drag(page, "E", "before", "H");
  await announces(page, "Moved E to position 1");

  await button(page, "Schedule…").click();
  await typeDate(page, "Starts", "2099-03-01T09:00");
  await submit(page);
  await expect(page.getByText("as it will be at the start")).toBeVisible();
  await shows(page, "EABCDFGH");
  await drag(page, "A", "after", "C");
  await card(page, "G").click();
  await press(page, "Alt+ArrowLeft", "Alt+ArrowLeft");
  await shows(page, "EBCAGDFH");
  await card(page, "B").click();
  await press(page, "m");
  await button(page, "After a product").click();
  await page.getByRole("radio", { name: category.sku("D") }).check();
  await submit(page);
  await shows(page, "ECAGDBFH");
  const saved = await shop.send("GET", `/plans/${id}`);
  expect(saved.ops).toMatchObject([1, 4, 6, 5, 6].map((position) => ({ to: { position } })));

  await shop.send("POST", `/plans/${thisWeek}/end`);
  await shop.send("POST", `/plans/${id}/publish`);
  await category.serves("ECAGDBFH");
});

test("a campaign's recipe replaces its sort, and the grid says what ranks it", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABCD");
  await reversing(shop, "Backwards");
  const ops = [
    { op: "rank", recipe: "Backwards" },
    { op: "hide", products: [category.sku("B")] },
  ];
  const { id } = await shop.send("POST", `${category.path}/plans`, { name: "Autumn", ops });
  const page = await visit(`/campaigns/${id}`);
  await button(page, "Recipe…").click();
  await field(page, "Recipe").selectOption("Backwards");
  await expect(page.getByLabel("Remove the step that sorts once")).toBeChecked();
  await submit(page);
  const rules = page.getByRole("group", { name: "Rules" });
  await expect(rules).toContainText("Ranked by Backwards every hour while the campaign runs");
  await shows(page, "DCBA");
  expect(await shop.send("GET", `/plans/${id}`)).toMatchObject({
    recipe: "Backwards",
    ops: [{ op: "hide" }],
  });
  await choose(page, "More for this order", "Sort…");
  await expect(page.getByRole("dialog")).toContainText("“Backwards” ranks this campaign");
  await button(page, "Cancel").click();

  await button(page, "Publish now").click();
  await typeDate(page, "Ends", "2099-03-01T09:00");
  await submit(page);
  const running = page.getByRole("group", { name: "Running campaigns" });
  await expect(running).toContainText(/Autumn is running until Mar 1, 2099, 9:00.AM/);
  await expect(rules).toContainText("Ranked by Backwards every hour for Autumn");
  await shop.send("PATCH", "/products", { products: [{ id: category.sku("A"), name: "Z" }] });
  await button(page, "Run now").click();
  await category.serves("ZDC");

  await shop.send("PUT", `/plans/${id}`, { name: "Fall", ends_at: null });
  await expect(running).toContainText("Fall is running, with no end");
  await link(running, "Fall").click();
  await button(page, "End now").click();
  await submit(page);
  await category.serves("ZBCD");
  await page.goto(category.path);
  await shows(page, "ZBCD");
  await expect(running).toHaveCount(0);
});

test("a campaign lists what it skipped, by name and with the cause", async ({ shop, visit }) => {
  const [hats, caps] = [await shop.category(["Fez", "Beret"]), await shop.category(["Visor"])];
  const stray = await shop.category(["Sock"]);
  await shop.send("PUT", caps.path, { name: "Caps" });
  const products = [{ id: hats.sku("Fez"), attributes: { felt: 1 } }];
  await shop.send("PATCH", "/products", { products });
  const ops = [
    { op: "hide", products: [stray.sku("Sock")] },
    { op: "sort", by: "felt" },
  ];
  const { id } = await shop.send("POST", "/plans", {
    name: "Patchy",
    categories: [hats.id, caps.id],
    ops,
  });
  await shop.send("POST", `/plans/${id}/publish`);
  const page = await visit(`/campaigns/${id}`, "Ada");
  await expect(page.getByRole("region", { name: "Skipped" }).getByRole("listitem")).toHaveText([
    "Step 2, “Sorted by felt”, was skipped in Caps. No product there had that to sort by.",
    "It skipped Sock, which it did not find where it ran.",
  ]);
});

test("a campaign with no end is running, and can be given an end or ended", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABC");
  const ops = [{ op: "move", products: [category.sku("C")], to: "top" }];
  const id = await publish(shop, category, { name: "Evergreen", ops });
  const page = await visit(`${category.path}/campaigns`);
  await link(page.getByRole("table", { name: "Running" }), "Evergreen").click();
  await expect(button(page, "End now")).toBeVisible();
  await button(page, "Set an end…").click();
  await typeDate(page, "Ends", "2099-03-01T09:00");
  await submit(page);
  expect(await shop.send("GET", `/plans/${id}`)).toMatchObject({ ends_at: FAR_OFF });

  await button(page, "Change the end…").click();
  await clearDate(page, "Ends");
  await submit(page);
  await announces(page, "with no end");
  await button(page, "End now").click();
  await submit(page);
  await category.serves("ABC");
  await page.goto(`${category.path}/history`);
  await expect(page.locator(".change").filter({ hasText: "Campaign end" })).toContainText(
    "Campaign “Evergreen”",
  );
});

test("publishing takes an end before the scheduled start, or keeps the schedule", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  const ops = [{ op: "hide", products: [category.sku("A")] }];
  const draft = { name: "Early", ops, starts_at: FAR_OFF };
  const { id } = await shop.send("POST", `${category.path}/plans`, draft);
  const page = await visit(`/campaigns/${id}`);
  await button(page, "Publish now").click();
  await typeDate(page, "Ends", "2020-01-01T09:00");
  await button(page, "Publish").click();
  await alerts(page, /^The end /);
  expect(await shop.send("GET", `/plans/${id}`)).toMatchObject({
    status: "scheduled",
    starts_at: FAR_OFF,
    ends_at: null,
  });

  await typeDate(page, "Ends", "2098-01-01T09:00");
  await submit(page);
  await category.serves("B");
  expect(await shop.send("GET", `/plans/${id}`)).toMatchObject({
    status: "active",
    ends_at: "2098-01-01T00:00:00Z",
  });
});

test("a pin by hand is refused where a campaign has booked the position", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  const ops = [{ op: "pin", product: category.sku("A"), position: 1 }];
  await shop.send("POST", `${category.path}/plans`, { name: "Spring", ops, starts_at: FAR_OFF });
  const page = await visit(category.path);
  await card(page, "B").click();
  await press(page, "p", "1", "Enter");
  await alerts(page, /“Spring” pins A at position 1 .*from Mar 1, 2099, 9:00.AM/);
  await typeDate(page, "Until", "2099-03-01T09:00");
  await submit(page);
  await category.serves("BA");
});
