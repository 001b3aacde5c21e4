import { Picture } from "../kit/Picture";
import { QueryLoader } from "../kit/states";
import { formatNumber } from "../lib/text";
import { Gain } from "./Gain";
import { useLeaders, type Ranking } from "./queries";
import { describePrevious, nameOf } from "./labels";

const MAX_SHOWN = 7;

export function Risers({ ranking }: { ranking: Ranking }) {
  const gains = useLeaders({ ...ranking, by: "rise", limit: MAX_SHOWN });
  return (
    <section className="panel" aria-label="Risers">
      <div className="row">
        <h2 className="grow">Risers</h2>
        {gains.data && <small>Against {describePrevious(ranking, gains.data)}</small>}
      </div>
      <QueryLoader query={gains}>
        {({ items }) => {
          const risers = items.filter(({ total, previous }) => Number(total) > Number(previous));
          if (risers.length === 0) return <p className="muted">No product is ahead of it.</p>;
          return (
            <ol className="risers">
              {risers.map((trend) => (
                <li key={trend.id} className="row">
                  <Picture url={trend.image_url} />
                  <span className="grow clip">{nameOf(trend)}</span>
                  <small className="number">
                    {formatNumber(trend.previous ?? 0)} → {formatNumber(trend.total ?? 0)}
                  </small>
                  <Gain trend={trend} />
                </li>
              ))}
            </ol>
          );
        }}
      </QueryLoader>
    </section>
  );
}
