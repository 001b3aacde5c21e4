import { button, field } from "./support/screen";
import { expect, test } from "./support/test";

test("a card shows a discount and a broken run, and its sheet the rest", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  const variants = ["Red", "Blue"].flatMap((Colour) =>
    ["S", "M", "L"].map((Size) => ({
      sku: `${category.id}-${Colour}-${Size}`,
      price: "30",
      compare_at_price: "40",
      in_stock: Size === "S" || (Size === "M" && Colour === "Red"),
      options: { Colour, Size },
    })),
  );
  const launched_at = "2020-03-01T20:00:00Z";
  const products = [{ id: category.sku("A"), variants, tags: ["linen"], launched_at }];
  await shop.send("PATCH", "/products", { products });

  const page = await visit(category.path);
  const card = page.locator(".card").first();
  await expect(card).toContainText(/2 of 3 sizes.*−25%.*€30\.00.*€40\.00/);
  await shop.send("PATCH", "/variants", {
    variants: [{ sku: `${category.id}-Blue-L`, in_stock: true }],
  });
  await expect(card).not.toContainText("sizes");

  await card.dblclick();
  const sheet = page.getByRole("dialog");
  await expect(sheet).toContainText(/Mar 2, 2020.*linen/);
  await expect(sheet.getByRole("row", { name: "Red / L" })).toContainText("Sold out");
  await button(page, "Edit").last().click();
  await field(page, "Tags").pressSequentially("summer \n");
  await button(page, "Save").click();
  await expect(sheet.locator(".product-details .badge")).toHaveText(["linen", "summer"]);
  await sheet.getByText("Changes to its details").click();
  await expect(sheet.getByRole("listitem").first()).toContainText(/linen → linen, summer.*Maya/);
});
