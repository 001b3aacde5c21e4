import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { FileSpreadsheet } from "lucide-react";
import { useId, useState } from "react";
import { refresh } from "../api/cache";
import { ApiError, hasStatus } from "../api/client";
import { explain } from "../api/explain";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Checkbox } from "../kit/fields";
import { Loading } from "../kit/states";
import { useDebounced } from "../lib/useDebounced";
import { Columns, Reading } from "./options";
import { changesAnything, Report } from "./Report";
import { Result } from "./Result";
import { upload, type ImportOptions } from "./upload";

const headersIn = (error: unknown) =>
  error instanceof ApiError ? (error.problem.headers as string[] | undefined) : undefined;

interface Props {
  file: File;
  category?: string;
  onLeave: () => void;
}

/** Tries the file as a dry run, again after each choice, until the person confirms. */
export function Review({ file, category, onLeave }: Props) {
  const [options, setOptions] = useState<ImportOptions>({ category });
  const choose = (change: ImportOptions) => setOptions({ ...options, ...change });
  const tried = useDebounced(options, 300);

  const trial = useQuery({
    queryKey: ["import", useId(), tried],
    queryFn: () => upload(file, tried, true),
    placeholderData: keepPreviousData,
    // Live updates must not send the file again.
    staleTime: "static",
    gcTime: 0,
  });
  const confirm = useMutation({
    mutationFn: () => upload(file, tried, false),
    onSuccess: () => void refresh(),
  });

  // The columns stay on screen while a choice among them is refused.
  const [source, setSource] = useState(trial.data?.file);
  if (trial.data && trial.data.file !== source) setSource(trial.data.file);
  const [headers, setHeaders] = useState<string[]>();
  const found = trial.data?.file.headers ?? headersIn(trial.error);
  if (found && found !== headers) setHeaders(found);

  if (confirm.data) return <Result report={confirm.data} onLeave={onLeave} />;

  const error = confirm.error ?? trial.error;
  const isCurrent = tried === options && trial.isSuccess && !trial.isPlaceholderData;
  const flag = (name: "arrange" | "restore" | "overwrite", label: string) => (
    <Checkbox label={label} onChange={(event) => choose({ [name]: event.target.checked })} />
  );

  return (
    <>
      <div className="row">
        <FileSpreadsheet />
        <h2 className="clip">{file.name}</h2>
        {source && <Badge>{source.format}</Badge>}
        <span className="grow" />
        <Button onClick={onLeave}>Cancel</Button>
        <Button
          tone="primary"
          disabled={!isCurrent || !changesAnything(trial.data) || confirm.isPending}
          onClick={() => confirm.mutate()}
        >
          {confirm.isPending ? "Importing…" : "Confirm import"}
        </Button>
      </div>
      <div className="review">
        <div aria-busy={!isCurrent && !error}>
          {error && (
            <p className="callout danger" role="alert">
              {headersIn(error)
                ? "Endcap cannot tell what each column is. Choose them under Columns."
                : explain(error)}
            </p>
          )}
          {trial.data ? <Report report={trial.data} /> : !error && <Loading />}
        </div>
        <div>
          {headers && <Columns {...{ headers, options, choose }} detected={source?.columns} />}
          <section>
            <h3>Options</h3>
            {flag("arrange", "Order categories as the rows are")}
            {flag("restore", "Bring back what was removed")}
            {(hasStatus(error, 409) || options.overwrite !== undefined) &&
              flag("overwrite", "Overwrite later moves")}
          </section>
          <Reading choose={choose} />
        </div>
      </div>
    </>
  );
}
