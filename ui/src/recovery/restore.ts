import { queryOptions } from "@tanstack/react-query";
import { api, byId, call } from "../api/client";
import type { Op } from "../api/types";
import { retry } from "../api/writes";
import { formatExactDateTime } from "../lib/time";

const restoreOps = (at: string): Op[] => [{ op: "restore", at }];

let lastDryRun: Promise<unknown> = Promise.resolve();

/** Dry runs take turns, since hundreds at once would crowd out other people's changes. */
export const restorePreviewQuery = (id: string, at: string) =>
  queryOptions({
    queryKey: ["restore", id, at],
    queryFn: ({ signal }) => {
      const params = { path: { id }, query: { dry_run: true } };
      const request = { params, body: { ops: restoreOps(at) }, signal };
      const dryRun = lastDryRun.then(() => call(api.POST("/v1/categories/{id}/changes", request)));
      lastDryRun = dryRun.catch(() => undefined);
      return dryRun;
    },
    staleTime: "static",
    gcTime: 0,
  });

async function restoreOne(id: string, at: string) {
  const body = { ops: restoreOps(at), reason: `Restored to ${formatExactDateTime(at)}` };
  const receipt = await retry((header) =>
    call(api.POST("/v1/categories/{id}/changes", { params: { path: { id }, header }, body })),
  );
  return receipt.id;
}

/** Only a campaign changes many categories at once. With no end, its change outlasts it. */
async function restoreMany(categories: string[], at: string) {
  const body = { name: `Restore to ${formatExactDateTime(at)}`, categories, ops: restoreOps(at) };
  const { id } = await retry((header) => call(api.POST("/v1/plans", { params: { header }, body })));
  try {
    const { change } = await retry((header) =>
      call(api.POST("/v1/plans/{id}/publish", { params: { path: { id }, header } })),
    );
    return change;
  } finally {
    await call(api.DELETE("/v1/plans/{id}", byId(id))).catch(() => undefined);
  }
}

/** Restores categories as one change, and returns its ID. */
export const restore = (categories: string[], at: string) =>
  categories.length === 1 ? restoreOne(categories[0]!, at) : restoreMany(categories, at);
