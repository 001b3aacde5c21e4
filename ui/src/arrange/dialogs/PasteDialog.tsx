import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Op } from "../../api/types";
import { Badge, type Tone } from "../../kit/Badge";
import { Select, TextArea } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { QueryLoader, ShowMoreList } from "../../kit/states";
import { pluralize, formatNumber } from "../../lib/text";
import { useDebounced } from "../../lib/useDebounced";
import { readMembers } from "../../shelf/members";
import {
  columnsOf,
  readPasted,
  suggestColumn,
  toLines,
  type Column,
  type Line,
  type LineStatus,
  type PastedTable,
} from "../pasted";
import type { EditDialogProps } from "./props";

const ACTIONS = {
  top: "Move to the top, in this order",
  bottom: "Move to the bottom, in this order",
  add: "Add from the catalog",
  hide: "Hide",
  remove: "Remove from the category",
};
type PasteAction = keyof typeof ACTIONS;

const STATUS_BADGES: Record<LineStatus, [label: string, tone: Tone]> = {
  good: ["Applies", "accent"],

  unknown: ["Not in the catalog", "danger"],
  shared: ["SKU of several products", "danger"],
  repeated: ["Repeated", "neutral"],
  outside: ["Not in this category", "amber"],
  inside: ["Here already", "neutral"],
};

function toOp(action: PasteAction, products: string[]): Op {
  return action === "top" || action === "bottom"
    ? { op: "move", products, to: action }
    : { op: action, products };
}

const MAX_COLUMNS = 200;

function columnOptions(table: PastedTable) {
  const columns = columnsOf(table).slice(0, MAX_COLUMNS);
  const labels = columns.map((cells, nth) => {
    const sample = table.heading?.[nth] ?? cells.find(({ text }) => text)?.text ?? "";
    return `Column ${nth + 1}: ${sample.slice(0, 40)}`;
  });
  return { ...Object.fromEntries(labels.entries()), all: "Every cell, as one list" };
}

export function PasteDialog({ source, submit, onClose }: EditDialogProps) {
  const { category, plan } = source;
  const [chosenColumn, setColumn] = useState<Column>();
  const [text, setText] = useState("");
  const [action, setAction] = useState<PasteAction>("top");
  const debouncedText = useDebounced(text, 250);
  const lookup = useQuery({
    queryKey: ["category", category, "pasted", debouncedText],
    queryFn: () => readPasted(debouncedText, category),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const table = lookup.data ?? { rows: [], hasTabs: false };
  const column = chosenColumn ?? suggestColumn(table);
  // In a campaign, a non-member may be added by a step or belong to another of its categories.
  const lines = toLines(table, column, plan ? "any" : action === "add" ? "others" : "members");
  const good = lines.flatMap(({ status, products }) => (status === "good" ? products : []));
  const isCurrent = debouncedText === text && lookup.isSuccess && !lookup.isPlaceholderData;

  async function apply() {
    const ids = good.map(({ id }) => id);
    // Hiding one again would take the end from its hide.
    const { rows } = await readMembers(source, action === "hide" ? ids : []);
    const timed = new Set(rows.flatMap(({ item }) => (item.hidden_until ? item.id : [])));
    const products = ids.filter((id) => !timed.has(id));
    if (products.length === 0) throw new Error("These are hidden already, each until a time");
    await submit([toOp(action, products)], good);
  }

  return (
    <FormDialog
      title="Paste a list of SKUs"
      shape="wide"
      action={good.length > 0 ? `Apply to ${pluralize(good.length, "product")}` : "Apply"}
      disabled={!isCurrent || good.length === 0}
      onSubmit={apply}
      onClose={onClose}
    >
      <TextArea
        label="SKUs"
        hint="Rows copied from a spreadsheet, with other columns too, or a list with commas."
        rows={4}
        spellCheck={false}
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setColumn(undefined);
        }}
      />
      <div className="pair">
        <Select
          label="What to do"
          options={ACTIONS}
          value={action}
          onChange={(event) => setAction(event.target.value as PasteAction)}
        />
        {table.rows.some((row) => row.length > 1) && (
          <Select
            label="Read the SKUs from"
            options={columnOptions(table)}
            value={column}
            onChange={({ target: { value } }) => setColumn(value === "all" ? value : Number(value))}
          />
        )}
      </div>
      {text.trim() && (
        <QueryLoader query={lookup}>
          {() => (
            <LineStatuses
              lines={lines}
              heading={table.heading}
              isPlanned={Boolean(plan) && action !== "add"}
            />
          )}
        </QueryLoader>
      )}
    </FormDialog>
  );
}

function LineStatuses({
  lines,
  heading,
  isPlanned,
}: {
  lines: Line[];
  heading?: string[];
  isPlanned: boolean;
}) {
  const numbered = lines.map((line, nth) => ({ ...line, number: nth + 1 }));
  const { left = [], good = [] } = Object.groupBy(numbered, ({ status }) =>
    status === "good" ? "good" : "left",
  );
  return (
    <section>
      <strong role="status">
        {formatNumber(good.length)} of {pluralize(lines.length, "line")} will apply
        {left.length > 0 && "; the rest are listed first, and left out"}
      </strong>
      {heading && <small className="clip">The first row is a heading: {heading.join(" · ")}</small>}
      <div className="few" tabIndex={0}>
        <ShowMoreList items={[...left, ...good]} size={200}>
          {(shown) => (
            <ul className="line-statuses" aria-label="Lines">
              {shown.map(({ number, text, products, rest, status }) => (
                <li key={number} className="row listed">
                  <small className="number">{number}</small>
                  <span className="grow">
                    <span className="clip">
                      {text || "(blank)"}
                      {rest.length > 0 && (
                        <small> not read: {rest.map((cell) => cell.text).join(" · ")}</small>
                      )}
                    </span>{" "}
                    <small className="clip">{products.map(({ name }) => name).join(", ")}</small>
                  </span>
                  {isPlanned && status === "good" && !products[0]?.member ? (
                    <Badge tone="amber">Where it is a member</Badge>
                  ) : (
                    <Badge tone={STATUS_BADGES[status][1]}>{STATUS_BADGES[status][0]}</Badge>
                  )}
                </li>
              ))}
            </ul>
          )}
        </ShowMoreList>
      </div>
    </section>
  );
}
