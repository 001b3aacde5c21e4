import { Select } from "../kit/fields";
import { useMarkets } from "./queries";
import "./markets.css";

interface Props {
  hint?: string;
  value?: string;
  onChange: (market?: string) => void;
}

/** Chooses a market, or the shop's own fields. A shop without markets gets no choice. */
export function MarketSelect({ hint, value, onChange }: Props) {
  const markets = useMarkets().data;
  const options = new Map(markets?.map(({ id, name }) => [id, name]));
  if (value && !options.has(value)) options.set(value, markets ? `${value} (deleted)` : value);
  if (options.size === 0) return null;
  return (
    <div className="market-select">
      <Select
        label="Market"
        hint={hint}
        blank="The shop's own"
        options={Object.fromEntries(options)}
        value={value ?? ""}
        onChange={({ target }) => onChange(target.value || undefined)}
      />
    </div>
  );
}
