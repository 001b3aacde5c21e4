import { api, call } from "../api/client";
import type { paths } from "../api/schema";
import type { Schemas } from "../api/types";
import { retry } from "../api/writes";

type Query = NonNullable<paths["/v1/imports"]["post"]["parameters"]["query"]>;

export interface ImportOptions extends Omit<Query, "dry_run" | "file_name" | "column"> {
  /** The headers to read each field from, where the person chose them. An empty list means none. */
  columns?: Record<string, string[]>;
}

export interface OptionsProps {
  options: ImportOptions;
  onChange: (change: ImportOptions) => void;
}

export type FileSource = Schemas["FileSource"];

export const preview = (file: File, options: ImportOptions) => upload(file, options, true);

/** The idempotency key makes a retry return the first result rather than import twice. */
export const confirmImport = (file: File, options: ImportOptions) =>
  retry((header) => upload(file, options, false, header));

async function upload(
  file: File,
  { columns = {}, ...options }: ImportOptions,
  dry_run: boolean,
  header?: { "Idempotency-Key": string },
) {
  // A browser will not read a file that changed after it was chosen, and calls that a network error.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Error("The file was saved again or moved after you chose it. Choose it again");
    });
  const column = Object.entries(columns).flatMap(([field, headers]) =>
    (headers.length > 0 ? headers : [""]).map((header) => `${field}=${header}`),
  );
  return call(
    api.POST("/v1/imports", {
      params: { query: { ...options, column, dry_run, file_name: file.name }, header },
      headers: { "Content-Type": "application/octet-stream" },
      // The OpenAPI schema types the body as a string, so the serializer supplies the file.
      body: "",
      bodySerializer: () => file,
    }),
  );
}
