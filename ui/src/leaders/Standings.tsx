import { useList } from "../api/useList";
import { Picture } from "../kit/Picture";
import { Listed } from "../kit/states";
import { Table } from "../kit/Table";
import { formatNumber } from "../lib/text";
import { Gain } from "./Gain";
import { readLeaders, type Ranking } from "./queries";
import { FIGURES } from "./words";

export function Standings({ ranking }: { ranking: Ranking }) {
  const leaders = useList(["shop", "standings", ranking], (cursor) =>
    readLeaders({ ...ranking, cursor, limit: 50 }),
  );
  const hasPrevious = ranking.period !== "all";
  const figures = hasPrevious ? Object.values(FIGURES) : [FIGURES.total];
  return (
    <Listed list={leaders} empty={<p className="muted">No product has this figure.</p>}>
      {(items) => (
        <Table
          label="Ranking"
          columns={["Rank", "Product", "SKU", ...figures.map((figure) => `#${figure}`)]}
        >
          {items.map(({ rank, id, name, image_url, total = 0, previous = 0, gain }) => (
            <tr key={id}>
              <td className="rank">{formatNumber(rank)}</td>
              <td>
                <div className="row">
                  <Picture url={image_url} />
                  <strong>{name}</strong>
                </div>
              </td>
              <td className="muted">{id}</td>
              <td className="number">{formatNumber(total)}</td>
              {hasPrevious && (
                <>
                  <td className="number muted">{formatNumber(previous)}</td>
                  <td className="number">
                    <Gain gain={gain} />
                  </td>
                </>
              )}
            </tr>
          ))}
        </Table>
      )}
    </Listed>
  );
}
