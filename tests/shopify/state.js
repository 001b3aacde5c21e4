// What the shop holds, how it behaves, and what it has been asked.

import { randomInt } from "node:crypto";

export const shop = {
  id: "gid://shopify/Shop/1",
  name: "Stand-in",
  /** The share that prices include. */
  taxRate: 0,
  clientId: "client-id",
  clientSecret: "shpss_a-secret-of-the-app",
  /** Each holds until a test ends it. The first is a legacy app's. */
  tokens: new Set(["shpat_a-permanent-token"]),
  products: [],
  collections: [],
  orders: [],
  events: [],
  jobs: new Map(),
};

/** Each can be set by a test. Where Shopify's behaviour is unconfirmed, both kinds are here. */
export const habits = {
  scopes: ["read_products", "write_products", "read_orders", "read_publications"],
  /** Whether the app may read protected customer data, without which orders are denied. */
  customerData: true,
  /** How long a token is said to last. */
  tokenSeconds: 86399,
  grantError: null,
  /** Answers everything with this HTTP status. */
  status: null,
  version: null,
  /** Answers nothing at all. */
  hangs: false,

  /** Or "linear", where a connection costs a node for each that it may hold. */
  costs: "logarithmic",
  bucket: 2000,
  /** The standard plan's is 100. */
  restoreRate: 100_000,
  throttleStatus: 200,
  /** Pagination fails past this many objects. */
  pageCap: 25_000,
  /** A request for a larger page meets `overload`: an HTTP status, or an error's code. */
  largestPage: 250,
  overload: "TIMEOUT",
  /** How many products more than it has a collection counts. */
  countLag: 0,

  /** Whether stock, membership, order and refunds move `updatedAt`. */
  announces: true,
  /** Products younger than this are in no listing of products yet. */
  indexLagMs: 0,
  /** Whether becoming manual keeps the order that was showing, and whether it takes a job. */
  switchKeepsOrder: true,
  switchIsJob: false,
  /** The plans that may not edit collections. */
  starterPlan: false,
  jobMs: 0,
  /** While set, no job ends. */
  jobsHeld: false,

  /** `{"products" | "collections" | "members" | "orders": "error" | "short"}` */
  brokenListings: {},
  /** Handles of collections for which every request fails. */
  brokenCollections: [],

  // How many of the next requests meet this.
  throttles: 0,
  /** Such a job makes only the first half of its moves, and says that it is done. */
  silentJobs: 0,
  /** The reorder is taken, and the connection closed. */
  lostAnswers: 0,
  hookFailures: 0,
};

export const seen = {
  requests: 0,
  points: 0,
  throttled: 0,
  unauthorized: 0,
  tokens: [],
  mutations: 0,
  moves: 0,
  /** Reorders that were sent while one was running on the same collection. */
  overlaps: 0,
  hooks: [],
  alerts: [],
};

export const spend = (habit) => habits[habit] > 0 && habits[habit]-- > 0;

/** To the second, as Shopify has it. */
export const timestamp = (time = Date.now()) => new Date(time).toISOString().slice(0, 19) + "Z";

/** Ids say nothing about age. */
export const newId = (kind) => `gid://shopify/${kind}/${randomInt(2 ** 47)}`;
