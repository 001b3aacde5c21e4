import { PAGE_SIZE, type CategoryPage, type Item } from "./endcap.ts";
import { html, type Html } from "./html.ts";
import { settings } from "./settings.ts";

const SORTS = {
  "": "Featured",
  price: "Lowest price",
  "-price": "Highest price",
  newest: "Newest",
};

export const layout = (title: string, body: Html) =>
  html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width" />
      <title>${title}</title>
      <link rel="stylesheet" href="/style.css" />
      <h1>${title}</h1>
      <main>${body}</main>
    </html>`;

export function categoryView(found: CategoryPage, choices: URLSearchParams, page: number) {
  const pages = Math.max(1, Math.ceil(found.total / PAGE_SIZE));
  function link(to: number, text: string) {
    const query = new URLSearchParams(choices);
    query.set("page", String(to));
    return html`<a href="?${String(query)}">${text}</a>`;
  }
  return layout(
    found.name,
    html`${filters(found, choices)}
      <section>
        <p>${found.total} ${found.total === 1 ? "product" : "products"}</p>
        <ol aria-label="Products">
          ${found.items.map(card)}
        </ol>
        <nav aria-label="Pages">
          ${page > 1 && link(page - 1, "Previous")}
          <span>Page ${page} of ${pages}</span>
          ${page < pages && link(page + 1, "Next")}
        </nav>
      </section>`,
  );
}

/** Each control is named after the parameter of Endcap's that it sets. */
function filters({ facets = {} }: CategoryPage, choices: URLSearchParams) {
  const checkbox = (name: string, value: string, label: string) =>
    html`<label>
      <input
        type="checkbox"
        name="${name}"
        value="${value}"
        ${choices.has(name, value) && "checked"}
      />
      ${label}
    </label>`;
  const select = (label: string, name: string, options: string[][]) =>
    html`<label for="${name}">${label}</label>
      <select id="${name}" name="${name}">
        ${options.map(([value, text]) => html`<option value="${value}" ${choices.has(name, value) && "selected"}>${text}</option>`)}
      </select>`;
  const price = (label: string, name: string) =>
    html`<label
      >${label} <input name="${name}" type="number" min="0" step="any" value="${choices.get(name)}"
    /></label>`;
  function facet(name: string) {
    // Endcap leaves out values that nothing has, but a chosen one must stay, to be unticked.
    const counts = new Map(facets[name]?.map(({ value, count }) => [value, count]));
    for (const value of choices.getAll(name)) counts.set(value, counts.get(value) ?? 0);
    const boxes = [...counts].map(([value, count]) => checkbox(name, value, `${value} (${count})`));
    return (
      boxes.length > 0 &&
      html`<fieldset>
        <legend>${name.split(".").at(-1)}</legend>
        ${boxes}
      </fieldset>`
    );
  }
  const markets = [["", "Home"], ...settings.markets.map((id) => [id, id])];
  return html`<form>
    ${markets.length > 1 && select("Market", "market", markets)}
    ${select("Sort", "sort", Object.entries(SORTS))} ${settings.facets.map(facet)}
    <fieldset>
      <legend>Price</legend>
      ${price("From", "price_min")} ${price("To", "price_max")}
    </fieldset>
    ${checkbox("in_stock", "true", "In stock only")}
    <button>Show</button>
  </form>`;
}

function card({
  id,
  name,
  url,
  image_url,
  brand,
  price,
  compare_at_price,
  currency,
  in_stock,
}: Item) {
  const format = new Intl.NumberFormat("en", currency ? { style: "currency", currency } : {});
  const isReduced = Number(compare_at_price) > Number(price);
  const image = inShop(image_url);
  return html`<li>
    <a href="${inShop(url) ?? inShop(`/products/${encodeURIComponent(id)}`)}">
      ${image ? html`<img src="${image}" alt="" loading="lazy" />` : html`<div></div>`} ${name}
    </a>
    ${brand && html`<small>${brand}</small>`}
    <span
      >${price && format.format(Number(price))}
      ${isReduced && html`<s>${format.format(Number(compare_at_price))}</s>`}</span
    >
    ${!in_stock && html`<small>Sold out</small>`}
  </li>`;
}

/** Completes an address that is relative to the shop, and drops one that could run a script. */
function inShop(address: string | null) {
  const url = address ? URL.parse(address, settings.shopUrl) : null;
  return url && ["http:", "https:"].includes(url.protocol) ? url.href : undefined;
}
