import { chunks, send, SIZES, type Json, type Listing, type Platform } from "./platform";
import { platformProcess } from "./process";

const CLI = "node_modules/@medusajs/cli/cli.js";
const OWNER = { email: "owner@shop.example", password: "only-for-trials" };
const KRONOR_PER_EURO = 11;
const PAGE = 100;
const LISTING_FIELDS = [
  "id,title,handle,thumbnail,created_at,tags.value,categories.id,collection_id",
  "variants.sku,variants.allow_backorder,variants.inventory_quantity,*variants.calculated_price",
  "*variants.options,*variants.options.option",
].join();

/** A shop with two regions, whose first has prices that include tax. Category `picks` is a collection. */
export async function startMedusa(): Promise<Platform> {
  const process = await platformProcess("medusa", (port) => [
    CLI,
    ...`start -H 127.0.0.1 -p ${port}`.split(" "),
  ]);
  await process.run(CLI, "db:migrate");
  await process.run(CLI, "user", "-e", OWNER.email, "-p", OWNER.password);
  await process.start();
  const { url } = process;
  const { token } = (await send("POST", `${url}/auth/user/emailpass`, {}, OWNER)).json;
  const asOwner = { authorization: `Bearer ${token}` };
  const admin = async (method: string, path: string, body?: object) =>
    (await send(method, `${url}/admin${path}`, asOwner, body)).json;
  const get = (path: string) => admin("GET", path);
  const post = (path: string, body = {}) => admin("POST", path, body);

  const [{ id: storeId, default_sales_channel_id: channel }] = (await get("/stores")).stores;
  const addRegion = async (name: string, currency_code: string, country: string) => {
    const payment_providers = ["pp_system_default"];
    const body = { name, currency_code, countries: [country], payment_providers };
    const { region } = await post("/regions", { ...body, is_tax_inclusive: true });
    const default_tax_rate = { name: "VAT", code: "vat", rate: 25 };
    await post("/tax-regions", {
      country_code: country,
      provider_id: "tp_system",
      default_tax_rate,
    });
    return { id: region.id as string, country };
  };
  const north = await addRegion("North Sweden", "sek", "se");
  const europe = await addRegion("Europe", "eur", "dk");
  const regions: Record<string, typeof north> = { "": europe, "north-sweden": north };
  await post(`/stores/${storeId}`, {
    name: "Trial shop",
    default_region_id: europe.id,
    supported_currencies: [
      { currency_code: "eur", is_default: true, is_tax_inclusive: true },
      { currency_code: "sek", is_tax_inclusive: true },
    ],
  });
  const location_id = (await post("/stock-locations", { name: "Depot" })).stock_location.id;
  await post(`/stock-locations/${location_id}/sales-channels`, { add: [channel] });
  await post(`/stock-locations/${location_id}/fulfillment-providers`, { add: ["manual_manual"] });
  const { stock_location } = await post(
    `/stock-locations/${location_id}/fulfillment-sets?fields=*fulfillment_sets`,
    { name: "Post", type: "shipping" },
  );
  const { fulfillment_set } = await post(
    `/fulfillment-sets/${stock_location.fulfillment_sets[0].id}/service-zones`,
    {
      name: "All",
      geo_zones: ["se", "dk"].map((country_code) => ({ type: "country", country_code })),
    },
  );
  const { shipping_profile } = await post("/shipping-profiles", {
    name: "Parcel",
    type: "default",
  });
  const { shipping_option } = await post("/shipping-options", {
    name: "Free",
    service_zone_id: fulfillment_set.service_zones[0].id,
    shipping_profile_id: shipping_profile.id,
    provider_id: "manual_manual",
    price_type: "flat",
    type: { label: "Free", description: "Free", code: "free" },
    prices: ["eur", "sek"].map((currency_code) => ({ currency_code, amount: 0 })),
  });
  const addKey = async (type: string) => (await post("/api-keys", { title: type, type })).api_key;
  const [secret, publishable] = [await addKey("secret"), await addKey("publishable")];
  await post(`/api-keys/${publishable.id}/sales-channels`, { add: [channel] });
  const asShopper = { "x-publishable-api-key": publishable.token };
  const store = async (path: string, body?: object) =>
    (await send(body ? "POST" : "GET", `${url}/store${path}`, asShopper, body)).json;

  const products = new Map<string, Json>();
  const categories = new Map<string, { path: string; members: string[] }>();
  const sales = new Map<string, string>();
  const pathOf = (handle: string) => `/products/${products.get(handle).id}`;
  const variant = (handle: string, size: number) =>
    products.get(handle).variants.find(({ title }: Json) => title === SIZES[size]);
  const stockOf = (variant: Json) => variant.inventory_items[0].inventory_item_id;
  const prices = (amount: number) => [
    { currency_code: "eur", amount },
    { currency_code: "sek", amount: amount * KRONOR_PER_EURO },
  ];
  const orderOf = async (id: string) =>
    (await get(`/orders/${id}?fields=*items,*payment_collections.payments`)).order;
  const refund = (order: Json, amount: number) =>
    post(`/payments/${order.payment_collections[0].payments[0].id}/refund`, { amount });

  async function list(path: string, key: string) {
    const all: Json[] = [];
    for (let count = 1; all.length < count;) {
      const page = await store(`${path}&order=id&limit=${PAGE}&offset=${all.length}`);
      all.push(...page[key]);
      count = page.count;
    }
    return all;
  }

  return {
    process,
    settings: { MEDUSA_URL: url, MEDUSA_API_KEY: secret.token },
    markets: Object.keys(regions),
    mistakes: async () => [[{ MEDUSA_API_KEY: publishable.token }, "is a publishable key"]],

    async addProducts(handles) {
      const product = (handle: string) => ({
        handle,
        title: handle.toUpperCase(),
        status: "published",
        shipping_profile_id: shipping_profile.id,
        sales_channels: [{ id: channel }],
        options: [{ title: "Size", values: SIZES }],
        variants: SIZES.map((Size, nth) => ({
          title: Size,
          // Medusa does not ask for SKUs, so some products have none.
          sku: handle.endsWith("3") ? undefined : `${handle}-${Size}`,
          options: { Size },
          manage_inventory: true,
          prices: prices(20 + 5 * nth),
        })),
      });
      for (const batch of chunks(handles, 50)) {
        const fields = "id,handle,variants.id,variants.title,*variants.inventory_items";
        const { created } = await post(`/products/batch?fields=${fields}`, {
          create: batch.map(product),
        });
        for (const one of created) products.set(one.handle, one);
        const level = (one: Json) => ({
          inventory_item_id: stockOf(one),
          location_id,
          stocked_quantity: 100,
        });
        const create = created.flatMap(({ variants }: Json) => variants.map(level));
        await post("/inventory-items/location-levels/batch", { create });
      }
    },
    setStock: (handle, size, stocked_quantity) =>
      post(`/inventory-items/${stockOf(variant(handle, size))}/location-levels/${location_id}`, {
        stocked_quantity,
      }),
    setPrice: (handle, size, price) =>
      post(`${pathOf(handle)}/variants/${variant(handle, size).id}`, { prices: prices(price) }),
    async setSale(handle, isOn) {
      const list = sales.get(handle);
      const ends_at = new Date(Date.now() + (isOn ? 3600_000 : -1000));
      if (list) return post(`/price-lists/${list}`, { ends_at });
      const { price_list } = await post("/price-lists", {
        ...{ title: "Sale", description: "Sale", type: "sale", status: "active", ends_at },
        prices: prices(7.5).map((price) => ({ ...price, variant_id: variant(handle, 1).id })),
      });
      sales.set(handle, price_list.id);
    },
    setDraft: (handle, isDraft) =>
      post(pathOf(handle), { status: isDraft ? "draft" : "published" }),
    rename: (handle, title) => post(pathOf(handle), { title, handle: `${handle}-renamed` }),
    async withdraw(handle) {
      for (const { id } of products.get(handle).variants)
        await post(`${pathOf(handle)}/variants/${id}`, { prices: prices(30).slice(0, 1) });
    },
    deleteProduct: (handle) => admin("DELETE", pathOf(handle)),
    async setMembers(handle, handles) {
      async function create() {
        if (handle === "picks")
          return `/collections/${(await post("/collections", { handle, title: "PICKS" })).collection.id}`;
        const body = { handle, name: handle.toUpperCase(), is_active: true };
        return `/product-categories/${(await post("/product-categories", body)).product_category.id}`;
      }
      const { path, members: before } = categories.get(handle) ?? {
        path: await create(),
        members: [],
      };
      const members: string[] = handles.map((one) => products.get(one).id);
      const add = members.filter((id) => !before.includes(id));
      const remove = before.filter((id) => !members.includes(id));
      await post(`${path}/products`, { add, remove });
      categories.set(handle, { path, members });
    },
    async deleteCategory(handle) {
      await admin("DELETE", categories.get(handle)!.path);
      categories.delete(handle);
    },

    async order(handle, quantity, market = "") {
      const { id: region_id, country: country_code } = regions[market]!;
      const { cart } = await store("/carts", {
        ...{ region_id, email: "shopper@shop.example", shipping_address: { country_code } },
        items: [{ variant_id: variant(handle, 1).id, quantity }],
      });
      await store(`/carts/${cart.id}/shipping-methods`, { option_id: shipping_option.id });
      const { payment_collection } = await store("/payment-collections", { cart_id: cart.id });
      await store(`/payment-collections/${payment_collection.id}/payment-sessions`, {
        provider_id: "pp_system_default",
      });
      const { order } = await store(`/carts/${cart.id}/complete`, {});
      await post(
        `/payments/${(await orderOf(order.id)).payment_collections[0].payments[0].id}/capture`,
      );
      return { id: order.id, net: order.item_total - order.item_tax_total };
    },
    async returnUnit(order_id) {
      const order = await orderOf(order_id);
      const [{ id, quantity, total }] = order.items;
      const [all, one] = [quantity, 1].map((quantity) => ({ items: [{ id, quantity }] }));
      const fulfilled = await post(`/orders/${order_id}/fulfillments?fields=*fulfillments`, {
        ...all,
        location_id,
      });
      await post(
        `/orders/${order_id}/fulfillments/${fulfilled.order.fulfillments[0].id}/shipments`,
        all,
      );
      const path = `/returns/${(await post("/returns", { order_id, location_id })).return.id}`;
      await post(`${path}/request-items`, one);
      await post(`${path}/request`);
      await post(`${path}/receive`);
      await post(`${path}/receive-items`, one);
      await post(`${path}/receive/confirm`);
      await refund(order, total / quantity);
    },
    async refund(id, share) {
      const order = await orderOf(id);
      await refund(order, order.payment_collections[0].amount * share);
    },
    cancel: (id) => post(`/orders/${id}/cancel`),

    async listings(market) {
      const path = `/products?region_id=${regions[market]!.id}&fields=${LISTING_FIELDS}`;
      const offer = ({ calculated_price: price, ...stock }: Json) => ({
        price: price?.calculated_amount ?? null,
        compareAt: price?.original_amount > price?.calculated_amount ? price.original_amount : null,
        inStock: !stock.manage_inventory || stock.allow_backorder || stock.inventory_quantity > 0,
      });
      const currency = regions[market] === north ? "SEK" : "EUR";
      const listing = ({ id, title, variants }: Json): Listing => ({
        ...{ id, name: title, currency },
        variants: variants.map(offer),
      });
      return (await list(path, "products")).map(listing);
    },
    async categories() {
      const found: Record<string, string[]> = {};
      for (const [path, key, filter] of [
        ["product-categories", "product_categories", "category_id"],
        ["collections", "collections", "collection_id"],
      ] as const) {
        for (const { id, handle } of await list(`/${path}?fields=id,handle`, key)) {
          const members = await list(`/products?fields=id&${filter}=${id}`, "products");
          found[handle] = members.map(({ id }) => id);
        }
      }
      return found;
    },
  };
}
