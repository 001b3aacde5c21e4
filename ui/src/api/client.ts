/**
 * The HTTP client and the cache of server state.
 *
 * `api` is typed by `schema.d.ts`, which is generated from the OpenAPI document; `types.ts` has
 * short aliases. `call` unwraps a response or throws an `ApiError`, which `explain.ts` rewords for
 * the user.
 *
 * Reads are cached in `queryClient.ts`, and `useFeed` refetches them as the server reports changes.
 * Changes to an order go through the queue in `writes.ts`, which sends them one at a time.
 * Refetching pauses until the queue is empty, so that it cannot overwrite an optimistic update.
 */
import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Action, Schemas } from "./types";

/** Another site's page cannot send this, so it proves the origin even where a proxy rewrites `Host`. */
export const PAGE_HEADERS = { "X-Endcap-Page": "1" };

export const api = createClient<paths>({ headers: PAGE_HEADERS });

/** The body of an API error, with the extra fields that some error codes carry. */
export interface Problem extends Partial<Schemas["Problem"]> {
  product?: string;
  category?: string;
  plan?: string;
  categories?: string[];
  /** Display names for the IDs above, if they still exist. Only a few categories are named. */
  names?: { product?: string; category?: string; plan?: string; categories?: string[] };
  plan_name?: string;
  actor?: string;
  action?: Action;
  at?: string;
  position?: number;
  field?: string;
  rule?: string;
  /** `passed` is the field's time if it is in the past; `after` is the time it must follow. */
  passed?: string;
  after?: string;
}

/** A failed request. A status of 0 means that no response arrived. */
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

/** Returns the body of a successful response, and throws an `ApiError` otherwise. */
export async function call<T>(request: Promise<ApiResponse<T>>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(0);
  });
  if (response.ok) return data as T;
  // An error from a proxy is an HTML page, so it has no error code.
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

export const byId = (id: string) => ({ params: { path: { id } } });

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
