import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useId, type ComponentProps } from "react";
import { api, call } from "../api/client";
import { Button } from "../kit/Button";
import { DateInput, Input, Select } from "../kit/fields";
import { actorLabel, SYSTEM_LABELS } from "../lib/actors";
import { useCatalog } from "../products/queries";
import { tagOf } from "./Actor";
import { ACTIONS, KINDS, type Filters, type HistoryFilters } from "./useHistoryFilters";

const MAX_SUGGESTIONS = 20;

/** The fields that filter History. */
export function HistoryTools({ filters, setFilters, query }: HistoryFilters) {
  const products = useCatalog(filters.product ?? "").data?.map(({ name }) => name);
  const actors = useQuery({
    queryKey: ["actors", query.actor],
    queryFn: () => call(api.GET("/v1/history/actors", { params: { query: { q: query.actor } } })),
    placeholderData: keepPreviousData,
  }).data?.items.map(actorLabel);
  const typed = filters.actor?.trim().toLowerCase() ?? "";
  const jobs = SYSTEM_LABELS.filter((label) => typed && label.toLowerCase().includes(typed));
  const bind = (name: keyof Filters, cleared: Partial<Filters> = {}) => ({
    value: filters[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) =>
      setFilters({ ...cleared, [name]: target.value }),
  });

  return (
    <div className="toolbar history-tools">
      <AutocompleteInput
        label="Product"
        placeholder="Name or SKU"
        suggestions={products}
        {...bind("product")}
      />
      <AutocompleteInput
        label="Who"
        placeholder="Anyone"
        suggestions={[...(actors ?? []), ...jobs]}
        {...bind("actor", { id: "" })}
      />
      {filters.id ? (
        <Button icon={X} title="Include others of this name" onClick={() => setFilters({ id: "" })}>
          Only {tagOf(filters.id)}
        </Button>
      ) : (
        <Select label="Kind" blank="Any kind" options={KINDS} {...bind("kind")} />
      )}
      <Select label="Action" blank="Any action" options={ACTIONS} {...bind("action")} />
      <DateInput label="From" {...bind("first")} />
      <DateInput label="To" {...bind("last")} />
    </div>
  );
}

interface AutocompleteInputProps extends ComponentProps<typeof Input> {
  suggestions?: string[];
}

function AutocompleteInput({ suggestions = [], ...input }: AutocompleteInputProps) {
  const id = useId();
  return (
    <>
      <Input list={id} maxLength={1000} {...input} />
      <datalist id={id}>
        {[...new Set(suggestions)].slice(0, MAX_SUGGESTIONS).map((text) => (
          <option key={text} value={text} />
        ))}
      </datalist>
    </>
  );
}
