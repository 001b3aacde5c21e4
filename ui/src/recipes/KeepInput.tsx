import { Input } from "../kit/fields";
import { MAX_SLICE } from "../shelf/source";

/** Parses the input as a count from 0 to `MAX_SLICE`. */
export const toKeep = (text: string) => Math.min(Math.max(Math.floor(+text) || 0, 0), MAX_SLICE);

export function KeepInput({ value, onText }: { value: string; onText: (text: string) => void }) {
  return (
    <Input
      label="Keep the first"
      hint="That many products stay as they are, held."
      type="number"
      min={0}
      max={MAX_SLICE}
      placeholder="0"
      value={value}
      onChange={({ target }) => onText(target.value)}
    />
  );
}
