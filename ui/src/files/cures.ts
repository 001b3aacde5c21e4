import { useState } from "react";
import { ApiError } from "../api/client";
import type { OptionName } from "./OptionControl";
import type { FileSource } from "./upload";

function curesOf(error: unknown): OptionName[] {
  if (!(error instanceof ApiError)) return [];
  const { code, cause, errors = [], file } = error.problem;
  if (code === "conflict") return ["overwrite"];
  if (cause === "wrong_encoding") return ["encoding"];
  if (code === "unknown_columns" && file?.headers.length === 1) return ["separator"];
  return errors.flatMap(({ cure }) => (cure && cure !== "column" ? cure : []));
}

/**
 * The options that settle the file's errors and notes, to show beside them. One stays there once it
 * has worked, so that it can be changed again. The columns are always in sight, and are not listed.
 */
export function useCures(error: unknown, source?: FileSource) {
  const [shown, setShown] = useState<OptionName[]>([]);
  const ofNotes = source?.cures.filter((cure) => cure !== "column") ?? [];
  const all = [...new Set([...shown, ...curesOf(error), ...ofNotes])];
  if (all.length > shown.length) setShown(all);
  return all;
}
