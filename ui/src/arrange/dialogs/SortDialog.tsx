import { useState } from "react";
import type { Op, Schemas } from "../../api/types";
import { labelField } from "../../conditions/fields";
import { useFacets } from "../../conditions/queries";
import { Input, Select, type Options } from "../../kit/fields";
import { FormDialog, type GetField } from "../../kit/Form";
import { useMetrics } from "../../leaders/queries";
import { FIGURES, metricOptions } from "../../leaders/labels";
import type { EditDialogProps } from "./props";
import { useRecipeOffer } from "./useRecipeOffer";

const KEYS = { price: "Price", name: "Name", newest: "Newest first" };
const FIELDS = ["discount", "variants_in_stock", "in_stock"];
const PERIODS = { day: "Today", week: "This week", month: "This month", all: "All time" };
const ROLLING = { 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days" };
const ORDERS = { asc: "Lowest first", desc: "Highest first" };
const NAME_ORDERS = { asc: "A to Z", desc: "Z to A" };
const HIGHEST_FIRST = { desc: "Highest first", asc: "Lowest first" };
const ORDERS_OF: Record<string, Options> = {
  name: NAME_ORDERS,
  brand: NAME_ORDERS,
  tags: NAME_ORDERS,
  discount: HIGHEST_FIRST,
  variants_in_stock: HIGHEST_FIRST,
  in_stock: { desc: "In stock first", asc: "Sold out first" },
};

/** This prefix keeps a metric's name from colliding with the built-in sort keys. */
const METRIC = "metric:";

export function SortDialog({ source, submit, onClose }: EditDialogProps) {
  const [key, setKey] = useState("price");
  const [period, setPeriod] = useState("week");
  const { offer, accept } = useRecipeOffer(source);
  const metrics = Object.entries(metricOptions(useMetrics().data ?? []));
  const fields = [...FIELDS, ...useFacets().map(({ field }) => field)];
  const keys = {
    ...KEYS,
    ...Object.fromEntries(fields.map((field) => [field, labelField(field)])),
    attribute: "An attribute",
    ...Object.fromEntries(metrics.map(([id, text]) => [METRIC + id, text])),
  };
  const metric = key.startsWith(METRIC) && key.slice(METRIC.length);
  const orders = metric ? HIGHEST_FIRST : (ORDERS_OF[key] ?? ORDERS);

  function sort(getField: GetField): Op {
    if (key === "newest") return { op: "sort", by: key };
    const order = getField("order") as Schemas["Direction"];
    if (metric && period in ROLLING) return { op: "sort", by: { metric, days: +period }, order };
    if (metric) {
      const by = (getField("figure") || "total") as Schemas["Figure"];
      return { op: "sort", by: { metric, period: period as Schemas["Interval"], by }, order };
    }
    return { op: "sort", by: key === "attribute" ? getField("attribute").trim() : key, order };
  }

  return (
    <FormDialog
      title="Sort the category"
      action="Sort"
      onSubmit={(getField) => submit([sort(getField)]).then(accept)}
      onClose={onClose}
    >
      <p className="muted">
        This arranges the products once{source.plan && ", at the campaign's start"}. Ties keep their
        order. Pins and held products stay where they are.
      </p>
      <div className="pair">
        <Select label="By" options={keys} value={key} onChange={(e) => setKey(e.target.value)} />
        {key !== "newest" && <Select key={key} label="Order" name="order" options={orders} />}
        {metric && (
          <Select
            label="Period"
            options={{ ...ROLLING, ...PERIODS }}
            value={period}
            onChange={(event) => setPeriod(event.target.value)}
          />
        )}
        {metric && period !== "all" && !(period in ROLLING) && (
          <Select label="Figure" name="figure" options={FIGURES} />
        )}
      </div>
      {key === "attribute" && (
        <Input label="Attribute" name="attribute" placeholder="brand" required />
      )}
      {offer}
    </FormDialog>
  );
}
