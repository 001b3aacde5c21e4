import type { Page } from "@playwright/test";
import {
  announces,
  button,
  card,
  drag,
  field,
  hasNoAlert,
  link,
  shows,
  submit,
} from "./support/screen";
import { expect, test } from "./support/test";

/** Collects the requests that the server forbids. A page should make none. */
function refusalsOf(page: Page) {
  const refused: string[] = [];
  page.on("response", (response) => response.status() === 403 && refused.push(response.url()));
  return refused;
}

test("a contributor's draft is sent back, mended and approved", async ({ shop, site, visit }) => {
  const category = await shop.category("ABCD");
  await site.addPerson("Cleo", { role: "contributor", categories: [category.id] });
  const cleo = await visit(category.path, "Cleo");
  const refused = refusalsOf(cleo);
  await drag(cleo, "D", "before", "A");
  await announces(cleo, "Saved in your draft");
  await drag(cleo, "C", "before", "A");
  await button(cleo, "2 steps").waitFor();
  await shows(cleo, "DCAB");
  await button(cleo, "Send for approval").click();
  await submit(cleo);
  await expect(cleo.getByText("is waiting for approval")).toBeVisible();
  await shows(cleo, "ABCD");

  const maya = await visit("/");
  await expect(maya.getByLabel("Notices")).toContainText("Cleo has sent the campaign");
  await link(maya, "Review it").click();
  const side = (name: string) => maya.getByRole("list", { name, exact: true });
  await shows(side("Now"), "ABCD");
  await shows(side("After"), "DCAB");
  await expect(side("After").getByRole("listitem").first()).toContainText("from 4");
  await button(maya, "Send back…").click();
  await field(maya, "Reason").fill("B belongs first");
  await submit(maya);

  await expect(cleo.getByText("B belongs first")).toBeVisible();
  await shows(cleo, "DCAB");
  await drag(cleo, "B", "before", "D");
  await button(cleo, "3 steps").waitFor();
  await button(cleo, "Send for approval").click();
  await submit(cleo);
  await shows(side("After"), "BDCA");
  await category.serves("ABCD");
  await button(maya, "Approve").click();
  await submit(maya);
  await category.serves("BDCA");
  await shows(cleo, "BDCA");

  const ada = await visit(`${category.path}/history`, "Ada");
  await expect(ada.locator(".change", { hasText: "Campaign start" })).toContainText(
    /Cleo.*Approved by Maya/,
  );
  await expect(ada.locator(".change", { hasText: "sent back" })).toContainText("B belongs first");
  expect(refused).toEqual([]);
});

test("an admin ticks a person's categories, and their open page follows", async ({
  shop,
  site,
  visit,
}) => {
  const [mine, other] = [await shop.category("AB"), await shop.category("CD")];
  await shop.send("PUT", mine.path, { name: "Boots" });
  await shop.send("PUT", other.path, { name: "Gloves" });
  await site.addPerson("Agency", { role: "merchandiser" });
  const agency = await visit("/", "Agency");
  await expect(button(agency, "New category")).toBeVisible();

  const root = await visit("/access", "Root");
  await button(root, "Edit Agency").click();
  await field(root, "Only some categories").check();
  await root.getByRole("checkbox", { name: "Boots" }).check();
  await submit(root);
  await expect(root.getByRole("row", { name: "Agency" })).toContainText("Boots");
  await expect(button(agency, "New category")).toBeHidden();
  await expect(agency.locator("main")).toContainText("Boots");
  await expect(agency.getByText("Gloves")).toHaveCount(0);

  await link(root, "History of access").click();
  await expect(root.locator(".change").first()).toContainText("from all categories to Boots");
});

for (const role of ["merchandiser", "contributor"]) {
  test(`a limited ${role} is shown nothing that the server would refuse`, async ({
    shop,
    site,
    visit,
  }) => {
    const [mine, other] = [await shop.category("AB"), await shop.category("CD")];
    await mine.signal("sales", { A: 2 });
    await shop.send("PUT", "/recipes/follow", { rank: [{ like: other.id }] });
    await shop.send("PUT", mine.path, { recipe: "follow" });
    const ops = [{ op: "hide", products: [mine.sku("B")] }];
    const shared = await shop.send("POST", "/plans", {
      name: "Shared",
      categories: [mine.id, other.id],
      ops,
    });
    await site.addPerson(role, { role, categories: [mine.id] });
    const page = await visit("/", role);
    const refused = refusalsOf(page);

    const tabs = [
      "",
      "/campaigns",
      "/leaders",
      "/leaders?show=exposure",
      "/history",
      "/compare",
    ].map((tab) => mine.path + tab);
    const pages = [
      "/?show=check",
      "/campaigns",
      "/recipes",
      "/recipes/follow",
      "/catalog",
      "/history",
      "/placements",
    ];
    for (const path of [...pages, ...tabs, `/campaigns/${shared.id}`]) {
      await page.goto(path);
      await page.getByRole("heading", { level: 1 }).waitFor();
      await expect(page.locator(".loading")).toHaveCount(0);
      await hasNoAlert(page);
      await expect(
        button(page, /^(New (category|product|recipe)|Delete\b|Publish|Schedule|Approve)/),
      ).toHaveCount(0);
      await expect(page.getByRole("navigation", { name: "Main" }).getByText("Leaders")).toHaveCount(
        0,
      );
      await expect(link(page, "People and tokens")).toHaveCount(0);
    }
    await expect(page.getByText("1 category of yours, and others")).toBeVisible();
    await page.goto(mine.path);
    await expect(card(page, "A")).toContainText("2 sold");
    expect(refused).toEqual([]);
  });
}
