import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Action, Schemas } from "./types";

/** Another site's page cannot send this, so it proves the origin even where a proxy rewrites `Host`. */
export const PAGE_HEADERS = { "X-Endcap-Page": "1" };

export const api = createClient<paths>({ headers: PAGE_HEADERS });

/** A refusal, with the facts that some codes carry. */
export interface Problem extends Partial<Schemas["Problem"]> {
  product?: string;
  category?: string;
  plan?: string;
  categories?: string[];
  /** What people call those, as far as they still exist. Of many categories, only the first few. */
  names?: { product?: string; category?: string; plan?: string; categories?: string[] };
  plan_name?: string;
  actor?: string;
  action?: Action;
  at?: string;
  position?: number;
  field?: string;
  rule?: string;
  /** The time in that field, which has passed; or the time that it has to be after. */
  passed?: string;
  after?: string;
}

/** An answer other than success. A status of 0 means that none came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Problem = {},
  ) {
    super(problem.detail ?? "Endcap cannot be reached. Check your connection and try again.");
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is ApiError =>
  error instanceof ApiError && statuses.includes(error.status);

/** Whether the same request may succeed a little later. */
export const isTransient = (error: unknown) => hasStatus(error, 0, 429, 502, 503, 504);

interface ApiResponse<T> {
  data?: T;
  error?: unknown;
  response: Response;
}

/** The body of a successful answer. Throws an `ApiError` for any other. */
export async function call<T>(request: Promise<ApiResponse<T>>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(0);
  });
  if (response.ok) return data as T;
  // A proxy's own refusal is a page, with no code.
  const fallback: Problem = response.status === 413 ? { code: "too_large" } : {};
  const problem = error && typeof error === "object" ? (error as Problem) : fallback;
  throw new ApiError(response.status, { ...problem, names: await fetchNames(problem) });
}

const MAX_NAMED_CATEGORIES = 4;

async function fetchNames({ product, category, plan, categories = [] }: Problem) {
  const nameOf = (read: Promise<ApiResponse<{ name: string }>>) =>
    read.then(({ data }) => data?.name).catch(() => undefined);
  const nameCategory = async (id: string) =>
    (await nameOf(api.GET("/v1/categories/{id}", byId(id)))) ?? id;
  return {
    categories: await Promise.all(
      [...new Set(categories)].slice(0, MAX_NAMED_CATEGORIES).map(nameCategory),
    ),
    product: product && (await nameOf(api.GET("/v1/products/{id}", byId(product)))),
    category: category && (await nameOf(api.GET("/v1/categories/{id}", byId(category)))),
    plan: plan && (await nameOf(api.GET("/v1/plans/{id}", byId(plan)))),
  };
}

/** The parameters of a route that takes only an id. */
export const byId = (id: string) => ({ params: { path: { id } } });

/** The items of every page of a list. */
export async function readAllPages<T>(
  read: (cursor?: string) => Promise<{ items: T[]; next?: string | null }>,
) {
  const all: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    all.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor);
  return all;
}
