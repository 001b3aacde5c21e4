import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { ApiError, call, PAGE_HEADERS } from "../api/client";
import { explain } from "../api/explain";
import { buildUrl } from "../lib/url";
import { Button } from "./Button";
import { warn } from "./Toasts";

export function saveFile(name: string, content: Blob) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function fetchFile(url: string) {
  const response = await fetch(url, { headers: PAGE_HEADERS });
  if (!response.ok)
    return { response, error: (await response.json().catch(() => undefined)) as unknown };
  const name = /filename="(.*?)"/.exec(response.headers.get("content-disposition") ?? "")?.[1];
  return { response, data: { name: decodeURIComponent(name ?? ""), file: await response.blob() } };
}

/** Saves a file only once it has fully arrived, and reports failure, unlike a plain link. */
export async function download(url: string) {
  try {
    const { name, file } = await call(fetchFile(url));
    saveFile(name, file);
    warn(null);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    warn(`The download failed. ${explain(error)}`);
  }
}

interface Props {
  path: string;
  query?: Parameters<typeof buildUrl>[1];
}

export function DownloadCsv({ path, query }: Props) {
  const { isPending, mutate } = useMutation({ mutationFn: download });
  return (
    <Button
      icon={Download}
      aria-busy={isPending}
      onClick={() => isPending || mutate(buildUrl(path, { ...query, format: "csv" }))}
    >
      {isPending ? "Downloading…" : "Download CSV"}
    </Button>
  );
}
