import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { FileSpreadsheet } from "lucide-react";
import { useId, useState } from "react";
import { refresh } from "../api/queryClient";
import { ApiError, hasStatus } from "../api/client";
import { explain } from "../api/explain";
import type { Schemas } from "../api/types";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Checkbox } from "../kit/fields";
import { Loading } from "../kit/states";
import { useDebounced } from "../lib/useDebounced";
import { ColumnMapping, ParsingOptions } from "./options";
import { changesAnything, Report } from "./Report";
import { Result } from "./Result";
import { confirmImport, preview, type ImportOptions } from "./upload";

type Flag = "arrange" | "restore" | "overwrite" | "variants" | "complete";

/** Returns the format and columns that the server detected before it rejected a file. */
const fileSourceOf = (error: unknown) =>
  error instanceof ApiError ? (error.problem.file as Schemas["FileSource"] | undefined) : undefined;

interface Props {
  file: File;
  category?: string;
  onLeave: () => void;
}

/** Previews an import with a dry run, which is repeated whenever an option changes. */
export function Review({ file, category, onLeave }: Props) {
  const [options, setOptions] = useState<ImportOptions>({ category });
  const [isConfirmed, setConfirmed] = useState(false);
  function onOptionsChange(change: ImportOptions) {
    setOptions({ ...options, ...change });
    // An earlier confirmation or error does not apply to the new options.
    setConfirmed(false);
    confirm.reset();
  }
  const debouncedOptions = useDebounced(options, 300);

  const dryRun = useQuery({
    queryKey: ["import", useId(), debouncedOptions],
    queryFn: () => preview(file, debouncedOptions),
    placeholderData: keepPreviousData,
    // Live updates must not send the file again.
    staleTime: "static",
    gcTime: 0,
  });
  const confirm = useMutation({
    mutationFn: () => confirmImport(file, { ...debouncedOptions, confirm_removals: isConfirmed }),
    onSuccess: () => void refresh(),
  });

  // Keep the last detected columns, so that the user can correct a rejected mapping.
  const found = dryRun.data?.file ?? fileSourceOf(dryRun.error);
  const [fileSource, setFileSource] = useState(found);
  if (found && found !== fileSource) setFileSource(found);

  if (confirm.data) return <Result report={confirm.data} onLeave={onLeave} />;

  const error = confirm.error ?? dryRun.error;
  const isCurrent = debouncedOptions === options && dryRun.isSuccess && !dryRun.isPlaceholderData;
  const needsConfirmation = dryRun.data?.needs_confirmation;
  const isReady = isCurrent && changesAnything(dryRun.data) && (isConfirmed || !needsConfirmation);
  const flag = (name: Flag, label: string) => (
    <Checkbox
      label={label}
      onChange={(event) => onOptionsChange({ [name]: event.target.checked })}
    />
  );

  return (
    <>
      <div className="row review-head">
        <FileSpreadsheet />
        <h2 className="clip">{file.name}</h2>
        {fileSource && <Badge>{fileSource.format}</Badge>}
        <span className="grow" />
        <span className="row">
          <Button onClick={onLeave}>Cancel</Button>
          <Button
            tone="primary"
            disabled={!isReady || confirm.isPending}
            onClick={() => confirm.mutate()}
          >
            {confirm.isPending ? "Importing…" : "Confirm import"}
          </Button>
        </span>
      </div>
      <div className="review">
        <div aria-busy={!isCurrent && !error}>
          {error && (
            <p className="callout danger" role="alert">
              {explain(error)}
            </p>
          )}
          {needsConfirmation && (
            <div className="callout danger">
              <p>
                This takes away more than a fifth of your products, or of their places in
                categories. Is the file really your whole catalog?
              </p>
              <Checkbox
                label="Yes, take them away"
                checked={isConfirmed}
                onChange={(event) => setConfirmed(event.target.checked)}
              />
            </div>
          )}
          {dryRun.data ? <Report report={dryRun.data} /> : !error && <Loading />}
        </div>
        <div>
          <section>
            <h3>Options</h3>
            {flag("complete", "The file is the whole catalog")}
            {flag("variants", "Rows with the same SKU, or none, are variants")}
            {flag("arrange", "Order categories as the rows are")}
            {flag("restore", "Bring back what was removed")}
            {(hasStatus(error, 409) || options.overwrite !== undefined) &&
              flag("overwrite", "Overwrite later moves")}
          </section>
          {fileSource && <ColumnMapping {...{ fileSource, options, onOptionsChange }} />}
          <ParsingOptions onOptionsChange={onOptionsChange} />
        </div>
      </div>
    </>
  );
}
