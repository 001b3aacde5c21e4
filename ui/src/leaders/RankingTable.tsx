import { useInfiniteList } from "../api/useInfiniteList";
import { Picture } from "../kit/Picture";
import { InfiniteList } from "../kit/states";
import { Table } from "../kit/Table";
import { formatNumber } from "../lib/text";
import { Gain } from "./Gain";
import { readLeaders, type Ranking } from "./queries";
import { FIGURES, nameOf } from "./labels";

export function RankingTable({ ranking }: { ranking: Ranking }) {
  const leaders = useInfiniteList(["signals", "standings", ranking], (cursor) =>
    readLeaders({ ...ranking, cursor, limit: 50 }),
  );
  const hasPrevious = ranking.period !== "all";
  const figures = hasPrevious ? Object.values(FIGURES) : [FIGURES.total];
  return (
    <InfiniteList list={leaders} empty={<p className="muted">No product has this figure.</p>}>
      {(items) => (
        <Table
          label="Ranking"
          columns={["Rank", "Product", "SKU", ...figures.map((figure) => `#${figure}`)]}
        >
          {items.map((trend) => (
            <tr key={trend.id}>
              <td className="rank">{formatNumber(trend.rank)}</td>
              <td>
                <div className="row">
                  <Picture url={trend.image_url} />
                  <strong>{nameOf(trend)}</strong>
                </div>
              </td>
              <td className="muted">{trend.id}</td>
              <td className="number">{formatNumber(trend.total ?? 0)}</td>
              {hasPrevious && (
                <>
                  <td className="number muted">{formatNumber(trend.previous ?? 0)}</td>
                  <td className="number">
                    <Gain trend={trend} />
                  </td>
                </>
              )}
            </tr>
          ))}
        </Table>
      )}
    </InfiniteList>
  );
}
