import { Input } from "../kit/fields";
import { formatNumber, pluralize } from "../lib/text";
import { MAX_SLICE } from "../shelf/source";

/** Parses the input as a count from 0 to `MAX_SLICE`. */
export const toKeep = (text: string) => Math.min(Math.max(Math.floor(+text) || 0, 0), MAX_SLICE);

interface Props {
  value: string;
  /** How many products are held at the top now. */
  held?: number;
  onText: (text: string) => void;
}

export function KeepInput({ value, held = 0, onText }: Props) {
  const released = held - toKeep(value);
  return (
    <Input
      label="Keep the first"
      hint={
        released > 0
          ? `This releases ${pluralize(released, "product")} of the ${formatNumber(held)} held at the top.`
          : "That many products stay as they are, held."
      }
      type="number"
      min={0}
      max={MAX_SLICE}
      placeholder="0"
      value={value}
      onChange={({ target }) => onText(target.value)}
    />
  );
}
