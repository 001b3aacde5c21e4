import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Schemas } from "./types";

export const api = createClient<paths>();

type Problem = Partial<Schemas["Problem"]>;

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
export const isPassing = (error: unknown) => hasStatus(error, 0, 502, 503, 504);

interface Answer<T> {
  data?: T;
  error?: unknown;
  response: Response;
}

/** The body of a successful answer. Throws an `ApiError` for any other. */
export async function call<T>(request: Promise<Answer<T>>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(0);
  });
  if (response.ok) return data as T;
  throw new ApiError(response.status, typeof error === "object" ? (error as Problem) : {});
}

/** The parameters of a route that takes only an id. */
export const byId = (id: string) => ({ params: { path: { id } } });
