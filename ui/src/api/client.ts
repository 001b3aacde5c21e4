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
import type { Action, Role, Schemas } from "./types";

/** Another site's page cannot send this, so it proves the origin even where a proxy rewrites `Host`. */
export const PAGE_HEADERS = { "X-Endcap-Page": "1" };

export const api = createClient<paths>({ headers: PAGE_HEADERS });

/** The body of an API error, or a stored failure, with the facts that some of them carry. */
export interface Problem extends Partial<Schemas["Refusal"]> {
  product?: string;
  category?: string;
  plan?: string;
  categories?: string[];
  /** Display names for the IDs above, even if what they name has been deleted. */
  names?: {
    product?: string;
    category?: string;
    plan?: string;
    id?: string;
    categories?: Record<string, string>;
  };
  plan_name?: string;
  /** The times of a campaign that is in the way. */
  starts_at?: string;
  ends_at?: string | null;
  /** The soonest that a test could end. */
  earliest?: string;
  /** What is missing. */
  kind?: "category" | "product" | "recipe";
  id?: string;
  /** A user's name, and the role that was needed. */
  name?: string;
  role?: Role;
  actor?: string;
  action?: Action;
  at?: string;
  position?: number;
  version?: number;
  latest?: number;
  /** The field at fault, and what is wrong with its value. */
  field?: string;
  rule?: string;
  min?: number;
  max?: number;
  text?: string;
  prefix?: string;
  /** `passed` is the field's time if it is in the past; `after` is the time it must follow. */
  passed?: string;
  after?: string;
  /** What there are too many of. */
  of?: string;
  limit?: number;
  encoding?: string;
  errors?: Schemas["FileProblem"][];
  error_count?: number;
  /** What was recognised in a file that was refused, and why its columns have to be named. */
  file?: Schemas["FileSource"];
  plain_cause?: string;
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
  throw new ApiError(response.status, problem);
}

/** Like `call`, but returns undefined for a 404. */
export const readIfPresent = <T>(request: Promise<ApiResponse<T>>) =>
  call(request).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
    return undefined;
  });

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
