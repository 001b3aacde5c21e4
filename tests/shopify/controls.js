// What a test may do: act as the merchant or as a shopper, change a habit, and look.

import { showing } from "./resolvers.js";
import { habits, newId, seen, shop, timestamp } from "./state.js";

const DAY_MS = 24 * 3600 * 1000;

const byHandle = (list, handle) => list.find((one) => one.handle === handle);
const touch = (item) => habits.announces && (item.updatedAt = timestamp());

/** What a test sets up was last changed long before the test, unless it says `fresh`. */
function born(kind, fresh) {
  const time = timestamp(fresh ? Date.now() : Date.now() - 2 * DAY_MS);
  return { id: newId(kind), createdAt: time, updatedAt: time, made: fresh ? Date.now() : 0 };
}

const variant = ({ options = { Title: "Default Title" }, ...rest }) => ({
  sku: "",
  price: "10.00",
  availableForSale: true,
  selectedOptions: Object.entries(options).map(([name, value]) => ({ name, value })),
  ...rest,
});

export const controls = {
  set: (changes) => void Object.assign(habits, changes),
  seen: () => seen,
  becomeAnother: (name) => void Object.assign(shop, { id: newId("Shop"), name }),
  includeTax: (taxRate) => void Object.assign(shop, { taxRate }),
  expireTokens: () => shop.tokens.clear(),

  /** Each is a handle, or an object with one. */
  addProducts({ products, fresh }) {
    for (const given of products) {
      const { handle, variants = [{}], ...rest } = given.handle ? given : { handle: given };
      const times = born("Product", fresh);
      const plain = { title: handle.toUpperCase(), vendor: "", productType: "", tags: [] };
      const live = { status: "ACTIVE", publishedAt: times.createdAt };
      const own = { handle, variants: variants.map(variant), ...rest };
      shop.products.push({ ...times, ...plain, ...live, ...own });
    }
  },
  editProduct({ product, ...changes }) {
    Object.assign(byHandle(shop.products, product), changes, { updatedAt: timestamp() });
  },
  setStock({ product: handle, available }) {
    const product = byHandle(shop.products, handle);
    for (const one of product.variants) one.availableForSale = available;
    touch(product);
  },
  deleteProducts(handles) {
    for (const product of handles.map((handle) => byHandle(shop.products, handle))) {
      for (const list of [shop.products, ...shop.collections.map(({ members }) => members)])
        if (list.includes(product)) list.splice(list.indexOf(product), 1);
      const what = { action: "destroy", subjectType: "PRODUCT", subjectId: product.id };
      shop.events.push({ __typename: "BasicEvent", ...born("BasicEvent", true), ...what });
    }
  },

  addCollections(collections) {
    const products = new Map(shop.products.map((product) => [product.handle, product]));
    for (const { handle, members, ...rest } of collections) {
      const own = { handle, members: members.map((member) => products.get(member)), ...rest };
      const plain = { title: handle.toUpperCase(), sortOrder: "MANUAL" };
      shop.collections.push({ ...born("Collection"), ...plain, ...own });
    }
  },
  editCollection({ collection, ...changes }) {
    Object.assign(byHandle(shop.collections, collection), changes, { updatedAt: timestamp() });
  },
  /** Joins, leaves and reorders alike. */
  setMembers({ collection: handle, members }) {
    const collection = byHandle(shop.collections, handle);
    collection.members = members.map((member) => byHandle(shop.products, member));
    touch(collection);
  },
  deleteCollection(handle) {
    shop.collections = shop.collections.filter((one) => one.handle !== handle);
  },
  showing: (handle) => showing(byHandle(shop.collections, handle)).map((one) => one.handle),

  /** A line is a product's handle, a quantity and a price for one. A `bundle` of a handle and a quantity holds all the lines. */
  addOrders(orders) {
    for (const { lines, bundle, ...rest } of orders) {
      const times = born("Order", true);
      const lineItemGroup = bundle && {
        id: newId("LineItemGroup"),
        productId: byHandle(shop.products, bundle[0]).id,
        quantity: bundle[1],
      };
      const line = ([handle, quantity, price]) => {
        const product = byHandle(shop.products, handle);
        return {
          id: newId("LineItem"),
          product,
          quantity,
          currentQuantity: quantity,
          price,
          lineItemGroup,
        };
      };
      const plain = { test: false, processedAt: times.createdAt };
      shop.orders.push({ ...times, ...plain, lines: lines.map(line), ...rest });
    }
  },
  refund({ order: name, line, units }) {
    const order = shop.orders.find((one) => one.name === name);
    order.lines[line].currentQuantity -= units;
    touch(order);
  },
  cancel(name) {
    const order = shop.orders.find((one) => one.name === name);
    order.cancelledAt = order.updatedAt = timestamp();
  },
};
