import { Sun } from "lucide-react";
import { api, call } from "../api/client";
import { useList } from "../api/useList";
import { Bars } from "../charts/Bars";
import { Badge } from "../kit/Badge";
import { Input, Select } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { PeriodPicker } from "../kit/PeriodPicker";
import { Empty, Listed } from "../kit/states";
import { Table } from "../kit/Table";
import { useChoices } from "../lib/address";
import { formatDuration, type Period } from "../lib/time";
import { useDebounced } from "../lib/useDebounced";

const TOPS = Object.fromEntries([1, 3, 5, 10, 20, 50, 100].map((top) => [top, `Top ${top}`]));
const CHARTED = 10;

type Choices = { top: string; period: Period; date: string; group: string };

export function ExposurePage() {
  return (
    <Page title="Exposure" note="Time in the top of at least one category">
      <Exposure />
    </Page>
  );
}

export function Exposure({ category }: { category?: string }) {
  const [{ top = "10", period = "week", date, group: typed }, choose] = useChoices<Choices>();
  const group = useDebounced(typed?.trim()) || undefined;
  const asked = { top: Number(top), period, date, group };
  const exposure = useList(["shop", "exposure", category, asked], (cursor) => {
    const query = { ...asked, cursor };
    return category
      ? call(api.GET("/v1/categories/{id}/exposure", { params: { path: { id: category }, query } }))
      : call(api.GET("/v1/exposure", { params: { query } }));
  });

  return (
    <>
      <div className="toolbar">
        <PeriodPicker {...{ period, date }} onChange={choose} />
        <Select
          label="Positions"
          options={TOPS}
          value={top}
          onChange={(event) => choose({ top: event.target.value })}
        />
        <Input
          label="Sum by attribute"
          placeholder="Such as brand"
          defaultValue={typed}
          onChange={(event) => choose({ group: event.target.value })}
        />
      </div>
      <Content>
        <Listed
          list={exposure}
          empty={<Empty icon={Sun} title="Nothing was shown in this period" />}
        >
          {(items) => {
            const rows = items.map((item) => ({
              ...item,
              label: item.name ?? item.id ?? `No ${group}`,
              value: item.seconds,
              text: formatDuration(item.seconds),
            }));
            return (
              <>
                <Bars title={`Longest in the top ${top}`} bars={rows.slice(0, CHARTED)} />
                <Table
                  label="Exposure"
                  columns={[group ?? "Product", "SKU", "Right now", "#Time in the top"]}
                >
                  {rows.map(({ id, name, label, text, running }) => (
                    <tr key={id ?? ""}>
                      <td>
                        <strong>{label}</strong>
                      </td>
                      <td className="muted">{name && id}</td>
                      <td>{running && <Badge tone="accent">In the top</Badge>}</td>
                      <td className="number">{text}</td>
                    </tr>
                  ))}
                </Table>
              </>
            );
          }}
        </Listed>
      </Content>
    </>
  );
}
