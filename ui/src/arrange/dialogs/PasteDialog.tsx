import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Op } from "../../api/types";
import { Badge, type Tone } from "../../kit/Badge";
import { Select, TextArea } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { QueryLoader, ShowMoreList } from "../../kit/states";
import { pluralize, formatNumber } from "../../lib/text";
import { useDebounced } from "../../lib/useDebounced";
import { judge, readPasted, type Fate } from "../pasted";
import type { EditDialogProps } from "./props";

const USES = {
  top: "Move to the top, in this order",
  bottom: "Move to the bottom, in this order",
  add: "Add from the catalog",
  hide: "Hide",
  remove: "Remove from the category",
};
type Use = keyof typeof USES;

const FATES: Record<Fate, [label: string, tone: Tone]> = {
  good: ["Applies", "accent"],
  heading: ["Heading", "neutral"],
  unknown: ["Not in the catalog", "danger"],
  shared: ["SKU of several products", "danger"],
  repeated: ["Repeated", "neutral"],
  outside: ["Not in this category", "amber"],
  inside: ["Here already", "neutral"],
};

function toOp(use: Use, products: string[]): Op {
  return use === "top" || use === "bottom"
    ? { op: "move", products, to: use }
    : { op: use, products };
}

export function PasteDialog({ source: { category, plan }, submit, onClose }: EditDialogProps) {
  const [text, setText] = useState("");
  const [use, setUse] = useState<Use>("top");
  const settled = useDebounced(text, 250);
  const read = useQuery({
    queryKey: ["category", category, "pasted", settled],
    queryFn: () => readPasted(settled, category),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  // A campaign's own steps, and its other categories, may have what this one lacks today.
  const lines = judge(read.data ?? [], plan ? "any" : use === "add" ? "others" : "members");
  const good = lines.flatMap(({ fate, products }) => (fate === "good" ? products : []));
  const isCurrent = settled === text && read.isSuccess && !read.isPlaceholderData;

  return (
    <FormDialog
      title="Paste a list of SKUs"
      shape="wide"
      action={good.length > 0 ? `Apply to ${pluralize(good.length, "product")}` : "Apply"}
      disabled={!isCurrent || good.length === 0}
      onSubmit={() =>
        submit(
          [
            toOp(
              use,
              good.map(({ id }) => id),
            ),
          ],
          good,
        )
      }
      onClose={onClose}
    >
      <TextArea
        label="SKUs"
        hint="Rows copied from a spreadsheet, with other columns too, or one line with commas."
        rows={4}
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Select
        label="What to do"
        options={USES}
        value={use}
        onChange={(event) => setUse(event.target.value as Use)}
      />
      {text.trim() && (
        <QueryLoader query={read}>
          {() => <Fates lines={lines} isPlanned={Boolean(plan) && use !== "add"} />}
        </QueryLoader>
      )}
    </FormDialog>
  );
}

function Fates({ lines, isPlanned }: { lines: ReturnType<typeof judge>; isPlanned: boolean }) {
  const numbered = lines.map((line, nth) => ({ ...line, number: nth + 1 }));
  const { left = [], good = [] } = Object.groupBy(numbered, ({ fate }) =>
    fate === "good" ? "good" : "left",
  );
  return (
    <section>
      <strong role="status">
        {formatNumber(good.length)} of {pluralize(lines.length, "line")} will apply
        {left.length > 0 && "; the rest are listed first, and left out"}
      </strong>
      <div className="few" tabIndex={0}>
        <ShowMoreList items={[...left, ...good]} size={200}>
          {(shown) => (
            <ul className="fates" aria-label="Lines">
              {shown.map(({ number, text, products, fate }) => (
                <li key={number} className="row listed">
                  <small className="number">{number}</small>
                  <span className="grow">
                    <span className="clip">{text}</span>{" "}
                    <small className="clip">{products.map(({ name }) => name).join(", ")}</small>
                  </span>
                  {isPlanned && fate === "good" && !products[0]?.member ? (
                    <Badge tone="amber">Where it is a member</Badge>
                  ) : (
                    <Badge tone={FATES[fate][1]}>{FATES[fate][0]}</Badge>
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
