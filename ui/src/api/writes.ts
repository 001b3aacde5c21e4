import { refresh, pendingWrites } from "./queryClient";
import { api, call, isTransient } from "./client";

const RETRY_MS = 1500;

let queueTail: Promise<unknown> = Promise.resolve();

/** Runs writes one at a time, in the order in which they were asked for. */
export function enqueue<T>(write: () => Promise<T>): Promise<T> {
  pendingWrites.set(pendingWrites.get() + 1);
  const result = queueTail.then(write).finally(() => {
    pendingWrites.set(pendingWrites.get() - 1);
    void refresh();
  });
  queueTail = result.catch(() => undefined);
  return result;
}

/** Retries on transient errors. All attempts share an idempotency key, so it applies once. */
export async function retry<T>(
  send: (header: { "Idempotency-Key": string }) => Promise<T>,
): Promise<T> {
  // `randomUUID` is missing on hosts without TLS.
  const header = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  for (;;) {
    try {
      return await send(header);
    } catch (error) {
      if (!isTransient(error)) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export const undoChange = (id: string) =>
  retry((header) =>
    call(api.POST("/v1/changes/{id}/undo", { params: { path: { id }, header }, body: {} })),
  );

addEventListener("beforeunload", (event) => {
  if (pendingWrites.get() > 0) event.preventDefault();
});
