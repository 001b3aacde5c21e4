import { Picture } from "../kit/Picture";
import { Loaded } from "../kit/states";
import { formatNumber } from "../lib/text";
import { Gain } from "./Gain";
import { useLeaders, type Ranking } from "./queries";

const SHOWN = 7;

export function Risers({ ranking }: { ranking: Ranking }) {
  const gains = useLeaders({ ...ranking, by: "gain", limit: SHOWN });
  return (
    <section className="panel" aria-label="Risers">
      <div className="row">
        <h2 className="grow">Risers</h2>
        <small>Against the whole {ranking.period} before</small>
      </div>
      <Loaded query={gains}>
        {({ items }) => {
          const risers = items.filter(({ gain }) => Number(gain) > 0);
          if (risers.length === 0) return <p className="muted">No product is ahead of it.</p>;
          return (
            <ol className="risers">
              {risers.map(({ id, name, image_url, total = 0, previous = 0, gain }) => (
                <li key={id} className="row">
                  <Picture url={image_url} />
                  <span className="grow clip">{name}</span>
                  <small className="number">
                    {formatNumber(previous)} → {formatNumber(total)}
                  </small>
                  <Gain gain={gain} />
                </li>
              ))}
            </ol>
          );
        }}
      </Loaded>
    </section>
  );
}
