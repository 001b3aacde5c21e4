import { refresh, unsaved } from "./cache";
import { api, call, isPassing } from "./client";

const RETRY_MS = 1500;

let last: Promise<unknown> = Promise.resolve();

/** Runs writes one at a time, in the order in which they were asked for. */
export function enqueue<T>(write: () => Promise<T>): Promise<T> {
  unsaved.set(unsaved.get() + 1);
  const result = last.then(write).finally(() => {
    unsaved.set(unsaved.get() - 1);
    void refresh();
  });
  last = result.catch(() => undefined);
  return result;
}

/** Repeats a request until it is answered. All tries share one key, so it applies once. */
export async function insist<T>(
  send: (header: { "Idempotency-Key": string }) => Promise<T>,
): Promise<T> {
  // `randomUUID` is missing on hosts without TLS.
  const header = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  for (;;) {
    try {
      return await send(header);
    } catch (error) {
      if (!isPassing(error)) throw error;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

export const undoChange = (id: string) =>
  insist((header) =>
    call(api.POST("/v1/changes/{id}/undo", { params: { path: { id }, header }, body: {} })),
  );

addEventListener("beforeunload", (event) => {
  if (unsaved.get() > 0) event.preventDefault();
});
