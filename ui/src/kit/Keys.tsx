import { keyCaps } from "../lib/keys";

export function Keys({ keys, decorative }: { keys: string; decorative?: boolean }) {
  return (
    <span className="keys" aria-hidden={decorative}>
      {keyCaps(keys).map((cap) => (
        <kbd key={cap}>{cap}</kbd>
      ))}
    </span>
  );
}
