import { Download, History as HistoryIcon } from "lucide-react";
import type { Action, QueryOf } from "../api/types";
import { useList } from "../api/useList";
import { Input, Select, type Options } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { Empty, Listed } from "../kit/states";
import { address, useChoices } from "../lib/address";
import { aDate, oneOf } from "../lib/checks";
import { addPeriods, formatDay, fromInput } from "../lib/time";
import { useDebounced } from "../lib/useDebounced";
import { HistoryChange } from "./HistoryChange";
import { readHistory } from "./readHistory";
import "./audit.css";

const ACTIONS: Options<Action> = {
  move: "Moved",
  swap: "Swapped",
  add: "Added",
  remove: "Removed",
  pin: "Pinned",
  unpin: "Unpinned",
  hide: "Hidden",
  show: "Unhidden",
  sell_out: "Sold out",
  restock: "Restocked",
  publish: "Published",
  unpublish: "Unpublished",
  settings: "Settings",
  respace: "Respaced",
};

type Filters = { product: string; actor: string; action: Action; first: string; last: string };

export function HistoryPage() {
  return (
    <Page title="History">
      <History />
    </Page>
  );
}

export function History({ category }: { category?: string }) {
  const [filters, choose] = useChoices<Filters>({
    action: oneOf(ACTIONS),
    first: aDate,
    last: aDate,
  });
  const query: QueryOf<"/v1/history"> = {
    category,
    product: useDebounced(filters.product?.trim()) || undefined,
    actor: useDebounced(filters.actor?.trim()) || undefined,
    action: filters.action,
    from: fromInput(filters.first),
    to: fromInput(filters.last && addPeriods(filters.last, 1, "day")),
  };
  const history = useList(["shop", "history", query], (cursor) =>
    readHistory({ ...query, cursor, limit: 200 }),
  );
  const bind = (name: keyof Filters) => ({
    value: filters[name] ?? "",
    onChange: (event: { target: { value: string } }) => choose({ [name]: event.target.value }),
  });

  return (
    <>
      <div className="toolbar">
        <Input label="SKU" placeholder="Any product" {...bind("product")} />
        <Input label="Who" placeholder="Anyone" {...bind("actor")} />
        <Select label="Action" blank="Any action" options={ACTIONS} {...bind("action")} />
        <Input label="From" type="date" max="9999-12-30" {...bind("first")} />
        <Input label="To" type="date" max="9999-12-30" {...bind("last")} />
        <span className="grow" />
        <a
          className="button plain"
          href={address("/v1/history", { ...query, format: "csv" })}
          download
        >
          <Download />
          Download CSV
        </a>
      </div>
      <Content>
        <Listed
          list={history}
          empty={
            <Empty icon={HistoryIcon} title="No changes found">
              A SKU or a name has to match in full.
            </Empty>
          }
        >
          {(items) =>
            [...Map.groupBy(items, (item) => formatDay(item.at))].map(([day, lines]) => (
              <section key={day} className="day">
                <h2>{day}</h2>
                <ol>
                  {[...Map.groupBy(lines, (line) => `${line.version} ${line.category}`)].map(
                    ([key, change]) => (
                      <HistoryChange key={key} lines={change} withCategory={!category} />
                    ),
                  )}
                </ol>
              </section>
            ))
          }
        </Listed>
      </Content>
    </>
  );
}
