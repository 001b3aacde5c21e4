import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { FileSpreadsheet } from "lucide-react";
import { useId, useState } from "react";
import { refresh } from "../api/queryClient";
import { ApiError } from "../api/client";
import { explain } from "../api/explain";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Checkbox } from "../kit/fields";
import { Loading } from "../kit/states";
import { useDebounced } from "../lib/useDebounced";
import { MarketSelect } from "../markets/MarketSelect";
import { ColumnMapping } from "./ColumnMapping";
import { useCures } from "./cures";
import { OptionControl, PARSING, type OptionName } from "./OptionControl";
import { forget, recall, remember } from "./remembered";
import { changesAnything, ReportDetails, ReportSummary } from "./Report";
import { Result } from "./Result";
import { SalesReport, SalesResult } from "./SalesReport";
import { Suggestion, withSuggested } from "./Suggestion";
import { confirmImport, preview, type FileSource, type ImportOptions } from "./upload";

const problemOf = (error: unknown) => (error instanceof ApiError ? error.problem : undefined);

/** An import into a market changes no category, so it takes none of these. */
const NOT_IN_A_MARKET: OptionName[] = ["complete", "arrange", "restore", "overwrite"];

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
    onSuccess(report) {
      void refresh();
      remember(report.file, debouncedOptions);
    },
  });

  // Keep the last detected columns, so that the user can correct a rejected mapping.
  const found = dryRun.data?.file ?? problemOf(dryRun.error)?.file;
  const [source, setSource] = useState<FileSource>();
  const [isRecalled, setRecalled] = useState(false);
  if (found && found !== source) {
    setSource(found);
    const recalled =
      source?.headers.join() !== found.headers.join() && !options.columns && recall(found);
    if (recalled) {
      setOptions({ ...options, ...recalled });
      setRecalled(true);
    }
  }
  function forgetColumns() {
    if (source) forget(source);
    setRecalled(false);
    setOptions(options.market ? { market: options.market } : { category });
  }
  const setMarket = (market?: string) =>
    onOptionsChange({
      ...Object.fromEntries(NOT_IN_A_MARKET.map((name) => [name, undefined])),
      market,
      category: market ? undefined : category,
    });

  // The first answer may ask for the columns that have just been recalled.
  const isStale = debouncedOptions !== options && isRecalled;
  const error = confirm.error ?? (isStale ? null : dryRun.error);
  const cures = useCures(error, dryRun.data?.file);

  if (confirm.data?.sales) return <SalesResult sales={confirm.data.sales} onLeave={onLeave} />;
  if (confirm.data) return <Result report={confirm.data} onLeave={onLeave} />;

  const isCurrent = debouncedOptions === options && dryRun.isSuccess && !dryRun.isPlaceholderData;
  // No file of products has a column that is read as the date.
  const listsOrders = source?.columns.date !== undefined;
  const needsConfirmation = dryRun.data?.needs_confirmation;
  const isReady = isCurrent && changesAnything(dryRun.data) && (isConfirmed || !needsConfirmation);

  // While the server asks for the columns, the boxes show its suggestions, and changing one accepts the rest.
  const problem = problemOf(error);
  const offered = problem?.code === "unknown_columns" ? problem.file?.suggested : undefined;
  const suggested = offered?.column.length ? offered : undefined;
  const shown = suggested ? withSuggested(options, suggested) : options;
  const onReadingChange = (change: ImportOptions) => onOptionsChange({ ...shown, ...change });
  const control = (name: OptionName) =>
    !(options.market && NOT_IN_A_MARKET.includes(name)) && (
      <OptionControl
        key={name}
        name={name}
        options={shown}
        onChange={name === "variants" ? onReadingChange : onOptionsChange}
      />
    );
  const otherControls = (names: OptionName[]) =>
    names.filter((name) => !cures.includes(name)).map(control);

  return (
    <>
      <div className="row review-head">
        <FileSpreadsheet />
        <h2 className="clip">{file.name}</h2>
        {source && <Badge>{source.format}</Badge>}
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
            <p className="callout danger file-errors" role="alert" tabIndex={0}>
              {explain(error, "import")}
            </p>
          )}
          {suggested && <Suggestion of={suggested} onAccept={() => onReadingChange({})} />}
          {isRecalled && (
            <div className="row">
              <span className="muted">
                The columns are those that you chose for the last file like this.
              </span>
              <Button onClick={forgetColumns}>Forget them</Button>
            </div>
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
          {dryRun.data?.sales && <SalesReport sales={dryRun.data.sales} file={dryRun.data.file} />}
          {dryRun.data && !dryRun.data.sales && <ReportSummary report={dryRun.data} />}
          {!dryRun.data && !error && <Loading />}
          {cures.length > 0 && <section className="compact cures">{cures.map(control)}</section>}
          {dryRun.data && <ReportDetails report={dryRun.data} inMarket={Boolean(options.market)} />}
        </div>
        <div>
          {!listsOrders && (
            <section>
              <h3>Options</h3>
              <MarketSelect
                hint={
                  options.market &&
                  "The file sets only this market's names, pages, prices, stock and what is published. It adds and moves no product."
                }
                value={options.market}
                onChange={setMarket}
              />
              {otherControls(["complete", "variants", "arrange", "restore"])}
            </section>
          )}
          {source && !listsOrders && (
            <ColumnMapping source={source} options={shown} onChange={onReadingChange} />
          )}
          <details>
            <summary>If the file is read wrongly</summary>
            <section className="compact">
              {otherControls(Object.keys(PARSING) as OptionName[])}
            </section>
          </details>
        </div>
      </div>
    </>
  );
}
