import { expect, type APIRequestContext } from "@playwright/test";

let categoryCount = 0;

/** The API, as the admin: to set a test up, and to see what really happened. */
export class Shop {
  constructor(private readonly request: APIRequestContext) {}

  async send(method: string, path: string, data?: unknown) {
    const response = await this.request.fetch(`/v1${path}`, { method, data, timeout: 0 });
    expect(response.ok(), `${method} ${path}: ${await response.text()}`).toBe(true);
    return response.json();
  }

  /** A new category of new products with these names, each letter if it is a string. */
  async category(names: string | string[]) {
    const category = new Category(this, `c${++categoryCount}`);
    await this.send("PUT", category.path, { name: `Shelf ${categoryCount}` });
    for (let start = 0; start < names.length; start += 10_000) {
      const products = [...names.slice(start, start + 10_000)].map((name, nth) => ({
        id: category.sku(name),
        name,
        price: `${20_000 - nth}.00`,
        currency: "EUR",
      }));
      await this.send("PATCH", "/products", { products });
      await category.change({ op: "add", products: products.map(({ id }) => id) });
    }
    return category;
  }
}

export class Category {
  readonly path: string;

  constructor(
    private readonly shop: Shop,
    readonly id: string,
  ) {
    this.path = `/categories/${id}`;
  }

  /** With a slash, so that every test also checks how ids are put into paths. */
  sku = (name: string) => `${this.id}/${name}`;

  change = (...ops: object[]) => this.shop.send("POST", `${this.path}/changes`, { ops });

  /** Sends a signal for each name; a `week` of -1 is the one before this. */
  signal(metric: string, values: Record<string, number>, week = 0) {
    const at = new Date(Date.now() + week * 7 * 24 * 3600 * 1000);
    const signals = Object.entries(values).map(([name, value]) => ({
      id: crypto.randomUUID(),
      product: this.sku(name),
      metric,
      value,
      at,
    }));
    return this.shop.send("POST", "/signals", { signals });
  }

  /** The names that a storefront gets. */
  async top(query = ""): Promise<string[]> {
    const { items } = await this.shop.send("GET", `${this.path}/top?limit=1000${query}`);
    return items.map((item: { name: string }) => item.name);
  }

  serves = (letters: string) => expect.poll(async () => (await this.top()).join("")).toBe(letters);

  history = async () => (await this.shop.send("GET", `/history?category=${this.id}`)).items;
}

export const numbered = (length: number) => Array.from({ length }, (_, nth) => `Item ${nth + 1}`);
