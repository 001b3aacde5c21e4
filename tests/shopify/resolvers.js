// The part of the Admin API that Endcap uses.

import { GraphQLError } from "graphql";
import { habits, newId, seen, shop, spend, timestamp } from "./state.js";

const MAX_PAGE = 250;

function fail(code, message) {
  throw new GraphQLError(message, { extensions: { code } });
}

function need(scope, field) {
  if (!habits.scopes.includes(scope) && !habits.scopes.includes(scope.replace("read", "write")))
    fail("ACCESS_DENIED", `Access denied for ${field} field. Required access: \`${scope}\`.`);
}

/** A listing that is broken gives its first half, and then an error or a false end. */
function page(listing, all, { first, after }, show = (node) => node) {
  if (!(first <= MAX_PAGE)) fail("BAD_REQUEST", `first must be at most ${MAX_PAGE}`);
  const [start, broken] = [Number(after ?? 0), habits.brokenListings[listing]];
  if (start + first > habits.pageCap) fail("BAD_REQUEST", "Platform limit for pagination exceeded");
  const length = broken ? Math.floor(all.length / 2) : all.length;
  if (broken === "error" && start >= length) fail("INTERNAL_SERVER_ERROR", "Internal error");
  const end = Math.min(start + first, length);
  const hasNextPage = end < length || broken === "error";
  const nodes = all.slice(start, end).map(show);
  return { nodes, pageInfo: { hasNextPage, endCursor: nodes.length > 0 ? String(end) : null } };
}

const TERMS = {
  updated_at: (item, time) => Date.parse(item.updatedAt) >= Date.parse(time),
  created_at: (item, time) => Date.parse(item.createdAt) >= Date.parse(time),
  status: (item, list) => list.toUpperCase().split(",").includes(item.status),
  action: (item, action) => item.action === action,
  subject_type: (item, type) => item.subjectType === type,
};

function search(all, { query, sortKey }) {
  const terms = (query ? query.split(" AND ") : []).map((term) => {
    const [, name, time, word] = /^(\w+):(?:>='([\d:TZ-]+)'|([\w,]+))$/.exec(term) ?? [];
    if (!TERMS[name]) fail("BAD_REQUEST", `The stand-in cannot search by ${term}`);
    return (item) => TERMS[name](item, time ?? word);
  });
  const key = { ID: "id", CREATED_AT: "createdAt" }[sortKey];
  const found = all.filter((item) => terms.every((holds) => holds(item)));
  return found.sort((a, b) => (a[key] > b[key]) - (a[key] < b[key]));
}

/** By the handle of each sales channel's app. */
const PUBLICATIONS = { pos: newId("Publication"), online_store: newId("Publication") };

const showPublication = ([handle, id]) => ({
  id,
  catalog: { __typename: "AppCatalog", apps: { nodes: [{ handle }] } },
});

const showVariant = ({ inOnlineStore = true, ...variant }) => ({
  ...variant,
  publishedOnPublication({ publicationId }) {
    need("read_publications", "publishedOnPublication");
    return inOnlineStore || publicationId === PUBLICATIONS.pos;
  },
});

const showProduct = (product) => ({
  ...product,
  onlineStoreUrl: `https://shop.example/products/${product.handle}`,
  featuredMedia: product.image && {
    __typename: "MediaImage",
    preview: { image: { url: product.image } },
  },
  variants: (args) => page("variants", product.variants, args, showVariant),
});

/** A collection's members as shoppers get them. Any other order than manual is by title here. */
export function showing(collection) {
  finishJobs();
  const { members, sortOrder } = collection;
  return sortOrder === "MANUAL"
    ? members
    : members.toSorted((a, b) => a.title.localeCompare(b.title));
}

const showCollection = (collection) => ({
  ...collection,
  productsCount: { count: collection.members.length + habits.countLag, precision: "EXACT" },
  products: (args) => page("members", showing(collection), args),
});

function showLine({ product, price, ...line }) {
  const parentProduct = shop.products.find(({ handle }) => handle === product?.parent);
  const combinedListing = parentProduct && { parentProduct };
  const amount = ((price * line.currentQuantity) / (1 + shop.taxRate)).toFixed(2);
  return {
    ...line,
    product: shop.products.includes(product) ? { ...product, combinedListing } : null,
    discountedUnitPriceAfterAllDiscountsSet: { shopMoney: { amount: price } },
    priceAfterAllDiscountsBeforeTaxesSet: { shopMoney: { amount } },
  };
}

const showOrder = (order) => ({
  ...order,
  lineItems: (args) => page("lines", order.lines, args, showLine),
});

function needOrders(field) {
  need("read_orders", field);
  if (!habits.customerData)
    fail("ACCESS_DENIED", "This app is not approved to access the Order object.");
}

function findCollection(id) {
  finishJobs();
  const collection = shop.collections.find((one) => one.id === id);
  if (habits.brokenCollections.includes(collection?.handle))
    fail("INTERNAL_SERVER_ERROR", "Internal error");
  return collection;
}

function startJob(collection, work) {
  const job = {
    id: newId("Job"),
    done: false,
    endsAt: Date.now() + habits.jobMs,
    collection,
    work,
  };
  shop.jobs.set(job.id, job);
  return job;
}

function finishJobs() {
  for (const job of shop.jobs.values()) {
    if (job.done || habits.jobsHeld || job.endsAt > Date.now()) continue;
    job.done = true;
    job.work();
    if (habits.announces) job.collection.updatedAt = timestamp();
  }
}

const refusal = (code, message) => ({ job: null, userErrors: [{ code, message }] });

function collectionReorderProducts({ id, moves }, context) {
  need("write_products", "collectionReorderProducts");
  seen.mutations++;
  if (moves.length > MAX_PAGE) fail("MAX_INPUT_SIZE_EXCEEDED", "The input array is too large");
  if (moves.some(({ newPosition }) => typeof newPosition !== "string"))
    fail("BAD_REQUEST", "UnsignedInt64 must be encoded as a string");
  const collection = findCollection(id);
  if (!collection) return refusal("COLLECTION_NOT_FOUND", "The collection was not found");
  if (collection.sortOrder !== "MANUAL")
    return refusal("MANUALLY_SORTED_COLLECTION", "Can't reorder unless it is manually sorted");
  if ([...shop.jobs.values()].some((job) => job.collection === collection && !job.done)) {
    seen.overlaps++;
    return refusal("TOO_MANY_ATTEMPTS_TO_REORDER_PRODUCTS", "Products are being reordered");
  }
  const ids = new Set(collection.members.map((member) => member.id));
  if (moves.some((move) => !ids.has(move.id))) return refusal("INVALID_MOVE", "Invalid move");

  seen.moves += moves.length;
  const made = spend("silentJobs") ? moves.slice(0, Math.floor(moves.length / 2)) : moves;
  context.loseAnswer = spend("lostAnswers");
  const job = startJob(collection, () => {
    const { members } = collection;
    for (const { id, newPosition } of made) {
      const index = members.findIndex((member) => member.id === id);
      if (index >= 0) members.splice(Number(newPosition), 0, ...members.splice(index, 1));
    }
  });
  return { job, userErrors: [] };
}

function collectionUpdate({ collection: { id, sortOrder } }) {
  need("write_products", "collectionUpdate");
  seen.mutations++;
  if (habits.starterPlan) return refusal(null, "The shop's plan cannot edit collections");
  const collection = findCollection(id);
  if (!collection) return refusal(null, "Collection does not exist");
  function change() {
    const members = showing(collection);
    collection.members = habits.switchKeepsOrder ? members : members.toReversed();
    Object.assign(collection, { sortOrder, updatedAt: timestamp() });
  }
  return { job: habits.switchIsJob ? startJob(collection, change) : change(), userErrors: [] };
}

export const root = {
  shop: () => ({ id: shop.id, name: shop.name, currencyCode: "EUR" }),
  currentAppInstallation: () => ({ accessScopes: habits.scopes.map((handle) => ({ handle })) }),

  publications(args) {
    need("read_publications", "publications");
    return page("publications", Object.entries(PUBLICATIONS), args, showPublication);
  },
  products(args) {
    need("read_products", "products");
    const indexed = shop.products.filter(({ made }) => made + habits.indexLagMs <= Date.now());
    const query = /status:/.test(args.query) ? args.query : "status:active";
    return page("products", search(indexed, { ...args, query }), args, showProduct);
  },
  product({ id }) {
    need("read_products", "product");
    const product = shop.products.find((one) => one.id === id);
    return product && showProduct(product);
  },
  collections(args) {
    need("read_products", "collections");
    return page("collections", search(shop.collections, args), args, showCollection);
  },
  collection({ id }) {
    need("read_products", "collection");
    const collection = findCollection(id);
    return collection && showCollection(collection);
  },
  orders(args) {
    needOrders("orders");
    return page("orders", search(shop.orders, args), args, showOrder);
  },
  order({ id }) {
    needOrders("order");
    return showOrder(shop.orders.find((one) => one.id === id));
  },
  events: (args) => page("events", search(shop.events, args), args),
  job({ id }) {
    finishJobs();
    return shop.jobs.get(id);
  },
  collectionReorderProducts,
  collectionUpdate,
};
