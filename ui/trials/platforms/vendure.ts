import { expect } from "@playwright/test";
import { chunks, send, SIZES, type Json, type Listing, type Platform } from "./platform";
import { platformProcess } from "./process";

const LEAST_PERMISSIONS = ["ReadCatalog", "ReadChannel", "ReadOrder"];
const PAGE = 100;
const LISTING_FIELDS = `id name slug createdAt featuredAsset { preview } facetValues { name facet { code } }
  variants { sku priceWithTax currencyCode stockLevel options { name group { name } } }`;

const named = (name: string, rest = {}) => [{ languageCode: "en", name, ...rest }];
const titled = (name: string, slug: string) => named(name, { slug, description: "" });

/** A shop whose prices include tax, with a further channel in another currency. */
export async function startVendure(): Promise<Platform> {
  const process = await platformProcess("vendure", () => ["server.js"]);
  await process.start();

  /** A session with one of the two APIs. It answers with the first field of the data. */
  function session(api: string, channel?: string) {
    const headers: Record<string, string> = channel ? { "vendure-token": channel } : {};
    return async (query: string, variables = {}): Promise<Json> => {
      const answer = await send("POST", `${process.url}/${api}`, headers, { query, variables });
      const token = answer.headers.get("vendure-auth-token");
      if (token) headers.authorization = `Bearer ${token}`;
      const result: Json = Object.values(answer.json.data ?? {})[0];
      if (answer.json.errors || result?.errorCode)
        throw new Error(`${query}: ${JSON.stringify(answer.json)}`);
      return result;
    };
  }
  const or = (type: string, fields = "id") =>
    `... on ${type} { ${fields} } ... on ErrorResult { errorCode message }`;
  const admin = session("admin-api");
  const mutate = (name: string, type: string, input: object, fields = "id") =>
    admin(`mutation ($input: ${type}!) { ${name}(input: $input) { ${fields} } }`, { input });
  const create = async (type: string, input: object, fields?: string): Promise<string> =>
    (await mutate(`create${type}`, `Create${type}Input`, input, fields)).id;
  await admin(`mutation { login(username: "owner", password: "only-for-trials") { __typename } }`);

  const country = await create("Country", {
    code: "DK",
    enabled: true,
    translations: named("Denmark"),
  });
  const zoneId = await create("Zone", { name: "Europe", memberIds: [country] });
  const categoryId = await create("TaxCategory", { name: "Standard", isDefault: true });
  await create("TaxRate", { name: "VAT", enabled: true, value: 25, categoryId, zoneId });
  const taxes = { defaultTaxZoneId: zoneId, defaultShippingZoneId: zoneId, pricesIncludeTax: true };
  const euros = { defaultCurrencyCode: "EUR", availableCurrencyCodes: ["EUR"] };
  const home = (await admin("{ activeChannel { id } }")).id;
  await mutate(
    "updateChannel",
    "UpdateChannelInput",
    { id: home, ...taxes, ...euros },
    or("Channel"),
  );
  const sweden = {
    code: "sweden",
    token: "sweden",
    defaultLanguageCode: "en",
    defaultCurrencyCode: "SEK",
  };
  const channelId = await create("Channel", { ...sweden, ...taxes }, or("Channel"));
  const operation = (code: string, args: Record<string, string>) => ({
    code,
    arguments: Object.entries(args).map(([name, value]) => ({ name, value })),
  });
  const shipping = await create("ShippingMethod", {
    ...{ code: "free", fulfillmentHandler: "manual-fulfillment", translations: named("Free") },
    checker: operation("default-shipping-eligibility-checker", { orderMinimum: "0" }),
    calculator: operation("default-shipping-calculator", {
      rate: "0",
      includesTax: "auto",
      taxRate: "0",
    }),
  });
  const payment = await create("PaymentMethod", {
    ...{ code: "card", enabled: true, translations: named("Card") },
    handler: operation("dummy-payment-handler", { automaticSettle: "true" }),
  });
  const assign = (type: string, input: object) =>
    mutate(`assign${type}sToChannel`, `Assign${type}sToChannelInput`, { channelId, ...input });
  await assign("ShippingMethod", { shippingMethodIds: [shipping] });
  await assign("PaymentMethod", { paymentMethodIds: [payment] });
  await assign("StockLocation", { stockLocationIds: ["1"] });

  async function addKey(permissions: string[]): Promise<string> {
    const code = permissions.join("-");
    const role = await create("Role", { code, description: code, permissions, channelIds: [home] });
    const input = { roleIds: [role], translations: named(code) };
    return (await mutate("createApiKey", "CreateApiKeyInput", input, "apiKey")).apiKey;
  }

  const sizes = await mutate(
    "createProductOptionGroup",
    "CreateProductOptionGroupInput",
    {
      code: "size",
      translations: named("Size"),
      options: SIZES.map((code) => ({ code, translations: named(code) })),
    },
    "id options { id code }",
  );
  const products = new Map<string, { id: string; variants: string[] }>();
  const collections = new Map<string, string>();
  const editProduct = (handle: string, edit: object) =>
    mutate("updateProduct", "UpdateProductInput", { id: products.get(handle)!.id, ...edit });
  const editVariant = (handle: string, size: number, edit: object) =>
    mutate("updateProductVariants", "[UpdateProductVariantInput!]", [
      { id: products.get(handle)!.variants[size], ...edit },
    ]);
  const orderOf = (id: string) =>
    admin(`{ order(id: ${id}) { payments { id amount } lines { id proratedUnitPriceWithTax } } }`);
  async function refund({ payments }: Json, amount: number) {
    const input = {
      paymentId: payments[0].id,
      amount: Math.round(amount),
      shipping: 0,
      adjustment: 0,
    };
    const { id } = await mutate("refundOrder", "RefundOrderInput", input, or("Refund"));
    await mutate("settleRefund", "SettleRefundInput", { id, transactionId: id }, or("Refund"));
  }
  const cancel = (input: object) => mutate("cancelOrder", "CancelOrderInput", input, or("Order"));

  async function list(
    market: string,
    query: (options: string) => string,
    within = (it: Json) => it,
  ) {
    const [all, shop] = [[] as Json[], session("shop-api", market)];
    for (let total = 1; all.length < total;) {
      const page = within(
        await shop(query(`options: {take: ${PAGE}, skip: ${all.length}, sort: {id: ASC}}`)),
      );
      all.push(...page.items);
      total = page.totalItems;
    }
    return all;
  }

  /** Collections are filled by jobs, some time after an edit. */
  async function jobsDone() {
    const waiting = `{ jobs(options: {filter: {isSettled: {eq: false}}}) { items { state } } }`;
    const states = async () => (await admin(waiting)).items.map(({ state }: Json) => state);
    await expect
      .poll(states, { timeout: 600_000 })
      .not.toContainEqual(expect.stringMatching(/PENDING|RUNNING/));
  }

  return {
    process,
    settings: {
      VENDURE_URL: `${process.url}/admin-api`,
      VENDURE_API_KEY: await addKey(LEAST_PERMISSIONS),
    },
    markets: ["", "sweden"],
    async mistakes() {
      const found: [Record<string, string>, string][] = [
        [{ VENDURE_URL: `${process.url}/shop-api` }, "VENDURE_URL"],
        [{ VENDURE_SHOP_URL: `${process.url}/elsewhere` }, "VENDURE_SHOP_URL"],
      ];
      for (const lacking of LEAST_PERMISSIONS) {
        const key = await addKey(LEAST_PERMISSIONS.filter((one) => one !== lacking));
        found.push([{ VENDURE_API_KEY: key }, `the permission ${lacking}`]);
      }
      return found;
    },

    async addProducts(handles) {
      async function add(handle: string) {
        const id = await create("Product", { translations: titled(handle.toUpperCase(), handle) });
        await admin(
          `mutation { addOptionGroupToProduct(productId: ${id}, optionGroupId: ${sizes.id}) { id } }`,
        );
        const variant = (size: string, nth: number) => ({
          ...{ productId: id, sku: `${handle}-${size}`, translations: named(size) },
          ...{ price: 2000 + 500 * nth, stockOnHand: 100, trackInventory: "TRUE" },
          optionIds: [sizes.options.find(({ code }: Json) => code === size).id],
        });
        const variants = await mutate(
          "createProductVariants",
          "[CreateProductVariantInput!]",
          SIZES.map(variant),
        );
        products.set(handle, { id, variants: variants.map(({ id }: Json) => id) });
      }
      for (const batch of chunks(handles, 50)) {
        for (const handle of batch) await add(handle);
        await assign("Product", {
          productIds: batch.map((one) => products.get(one)!.id),
          priceFactor: 11,
        });
      }
    },
    setStock: (handle, size, stockOnHand) => editVariant(handle, size, { stockOnHand }),
    setPrice: (handle, size, price) => editVariant(handle, size, { price: price * 100 }),
    // Vendure has no sale prices, so a sale is a lower price for a while.
    setSale: (handle, isOn) => editVariant(handle, 1, { price: isOn ? 750 : 2500 }),
    setDraft: (handle, isDraft) => editProduct(handle, { enabled: !isDraft }),
    rename: (handle, name) =>
      editProduct(handle, { translations: titled(name, `${handle}-renamed`) }),
    withdraw: (handle) =>
      mutate("removeProductsFromChannel", "RemoveProductsFromChannelInput", {
        channelId,
        productIds: [products.get(handle)!.id],
      }),
    deleteProduct: (handle) =>
      admin(`mutation { deleteProduct(id: ${products.get(handle)!.id}) { result } }`),
    async setMembers(slug, handles) {
      const productIds = JSON.stringify(handles.map((one) => products.get(one)!.id));
      const filters = [operation("product-id-filter", { productIds, combineWithAnd: "true" })];
      const id = collections.get(slug);
      if (id) await mutate("updateCollection", "UpdateCollectionInput", { id, filters });
      else
        collections.set(
          slug,
          await create("Collection", { filters, translations: titled(slug.toUpperCase(), slug) }),
        );
      await jobsDone();
    },
    async deleteCategory(slug) {
      await admin(`mutation { deleteCollection(id: ${collections.get(slug)}) { result } }`);
      collections.delete(slug);
    },

    async order(handle, quantity, market) {
      const shop = session("shop-api", market);
      const step = (call: string) => shop(`mutation { ${call} { ${or("Order", "id subTotal")} } }`);
      await step(
        `addItemToOrder(productVariantId: ${products.get(handle)!.variants[1]}, quantity: ${quantity})`,
      );
      await step(
        `setCustomerForOrder(input: {firstName: "A", lastName: "B", emailAddress: "shopper@shop.example"})`,
      );
      await step(`setOrderShippingAddress(input: {streetLine1: "Street 1", countryCode: "DK"})`);
      await step(`setOrderShippingMethod(shippingMethodId: [${shipping}])`);
      await step(`transitionOrderToState(state: "ArrangingPayment")`);
      const { id, subTotal } = await step(
        `addPaymentToOrder(input: {method: "card", metadata: {}})`,
      );
      return { id, net: subTotal / 100 };
    },
    async returnUnit(orderId) {
      const order = await orderOf(orderId);
      await cancel({ orderId, lines: [{ orderLineId: order.lines[0].id, quantity: 1 }] });
      await refund(order, order.lines[0].proratedUnitPriceWithTax);
    },
    async refund(id, share) {
      const order = await orderOf(id);
      await refund(order, order.payments[0].amount * share);
    },
    cancel: (orderId) => cancel({ orderId }),

    async listings(market) {
      const offer = ({ priceWithTax, stockLevel }: Json) => ({
        ...{ price: priceWithTax / 100, compareAt: null },
        inStock: stockLevel !== "OUT_OF_STOCK",
      });
      const listing = ({ id, name, variants }: Json): Listing => ({
        ...{ id, name, currency: variants[0].currencyCode },
        variants: variants.map(offer),
      });
      const query = (options: string) =>
        `{ products(${options}) { totalItems items { ${LISTING_FIELDS} } } }`;
      return (await list(market, query)).map(listing);
    },
    async categories() {
      const found: Record<string, string[]> = {};
      const all = (options: string) =>
        `{ collections(${options}) { totalItems items { id slug } } }`;
      for (const { id, slug } of await list("", all)) {
        const query = (options: string) =>
          `{ collection(id: ${id}) { productVariants(${options}) { totalItems items { productId } } } }`;
        const variants = await list("", query, (collection) => collection.productVariants);
        found[slug] = [...new Set(variants.map(({ productId }) => productId))];
      }
      return found;
    },
  };
}
