import { api, call } from "../api/client";
import type { paths } from "../api/schema";

type Query = NonNullable<paths["/v1/imports"]["post"]["parameters"]["query"]>;

export interface ImportOptions extends Omit<Query, "dry_run" | "file_name" | "column"> {
  /** The header to read each field from, where the person chose one. Empty means none. */
  columns?: Record<string, string>;
}

export function upload(file: File, { columns = {}, ...options }: ImportOptions, dry_run: boolean) {
  const column = Object.entries(columns).map(([field, header]) => `${field}=${header}`);
  return call(
    api.POST("/v1/imports", {
      params: { query: { ...options, column, dry_run, file_name: file.name } },
      headers: { "Content-Type": "application/octet-stream" },
      // The document can only call a file's bytes a string.
      body: "",
      bodySerializer: () => file,
    }),
  );
}
