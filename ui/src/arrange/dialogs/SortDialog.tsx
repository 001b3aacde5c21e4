import { useState } from "react";
import type { Op, Schemas } from "../../api/types";
import { Input, Select } from "../../kit/fields";
import { FormDialog, type GetField } from "../../kit/Form";
import { useMetrics } from "../../leaders/queries";
import { FIGURES, metricOptions } from "../../leaders/labels";
import type { EditDialogProps } from "./props";
import { useRecipeOffer } from "./useRecipeOffer";

const KEYS = { price: "Price", name: "Name", newest: "Newest first", attribute: "An attribute" };
const PERIODS = { day: "Today", week: "This week", month: "This month", all: "All time" };
const ORDERS = { asc: "Lowest first", desc: "Highest first" };
const NAME_ORDERS = { asc: "A to Z", desc: "Z to A" };
const METRIC_ORDERS = { desc: "Highest first", asc: "Lowest first" };

/** This prefix keeps a metric's name from colliding with the built-in sort keys. */
const METRIC = "metric:";

export function SortDialog({ source, submit, onClose }: EditDialogProps) {
  const [key, setKey] = useState("price");
  const [period, setPeriod] = useState<Schemas["Interval"]>("week");
  const { offer, accept } = useRecipeOffer(source);
  const metrics = Object.entries(metricOptions(useMetrics().data ?? []));
  const keys = { ...KEYS, ...Object.fromEntries(metrics.map(([id, text]) => [METRIC + id, text])) };
  const metric = key.startsWith(METRIC) && key.slice(METRIC.length);
  const orders = metric ? METRIC_ORDERS : key === "name" ? NAME_ORDERS : ORDERS;

  function sort(getField: GetField): Op {
    if (key === "newest") return { op: "sort", by: key };
    const order = getField("order") as Schemas["Direction"];
    if (metric) {
      const by = (getField("figure") || "total") as Schemas["Figure"];
      return { op: "sort", by: { metric, period, by }, order };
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
            options={PERIODS}
            value={period}
            onChange={(event) => setPeriod(event.target.value as Schemas["Interval"])}
          />
        )}
        {metric && period !== "all" && <Select label="Figure" name="figure" options={FIGURES} />}
      </div>
      {key === "attribute" && (
        <Input label="Attribute" name="attribute" placeholder="brand" required />
      )}
      {offer}
    </FormDialog>
  );
}
