import { refresh, pendingWrites } from "./queryClient";
import { api, call, hasStatus, isTransient } from "./client";

const RETRY_MS = 1500;

let queueTail: Promise<unknown> = Promise.resolve();

/** The signal of the form that is being submitted, and that of the queued write that is running. */
const signals: { submitting?: AbortSignal; running?: AbortSignal } = {};

export class CancelledError extends Error {
  constructor(readonly mayBeSaved = false) {
    super(
      mayBeSaved
        ? "Cancelled, but Endcap did not answer, so it may have been saved. Look in History"
        : "Cancelled before it was saved",
    );
  }
}

/** Goes between a save's steps. The signal is by default that of the queued write that is running. */
export function stopIfCancelled(signal = signals.running) {
  if (signal?.aborted) throw new CancelledError();
}

/** Runs a form's submission. Once `signal` aborts, the writes that it queued stop waiting. */
export async function cancellable(signal: AbortSignal, submit: () => unknown) {
  const release = () => signals.submitting === signal && delete signals.submitting;
  signals.submitting = signal;
  signal.addEventListener("abort", release);
  try {
    return await submit();
  } finally {
    release();
  }
}

/** Waits for something, unless the signal aborts first. Returns whether it did. */
const isAbortedBefore = (awaited: Promise<unknown>, signal?: AbortSignal) =>
  new Promise<boolean>((resolve) => {
    if (signal?.aborted) resolve(true);
    signal?.addEventListener("abort", () => resolve(true));
    void awaited.then(() => resolve(false));
  });

/** Runs writes one at a time, in the order in which they were asked for. */
export function enqueue<T>(write: () => Promise<T>): Promise<T> {
  const [ahead, signal] = [queueTail, signals.submitting];
  async function run() {
    if (await isAbortedBefore(ahead, signal)) throw new CancelledError();
    signals.running = signal;
    return write().finally(() => delete signals.running);
  }

  pendingWrites.set(pendingWrites.get() + 1);
  const result = run().finally(() => {
    pendingWrites.set(pendingWrites.get() - 1);
    void refresh();
  });
  queueTail = Promise.allSettled([ahead, result]).then(() => undefined);
  return result;
}

/**
 * Retries on transient errors, until its form is cancelled. All attempts share an idempotency key,
 * so it applies once. One that is under way is never aborted, so that its outcome can be told.
 */
export async function retry<T>(
  send: (header: { "Idempotency-Key": string }) => Promise<T>,
): Promise<T> {
  // `randomUUID` is missing on hosts without TLS.
  const header = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const signal = signals.running;
  let mayBeSaved = false;
  for (;;) {
    const wasOnline = navigator.onLine;
    try {
      return await send(header);
    } catch (error) {
      if (!isTransient(error)) throw error;
      mayBeSaved ||= wasOnline && !hasStatus(error, 429);
      const pause = new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      if (await isAbortedBefore(pause, signal)) throw new CancelledError(mayBeSaved);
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
