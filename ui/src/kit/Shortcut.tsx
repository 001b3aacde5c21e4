import { keyLabels } from "../lib/keys";

export function Shortcut({ keys, decorative }: { keys: string; decorative?: boolean }) {
  return (
    <span className="keys" aria-hidden={decorative}>
      {keyLabels(keys).map((label) => (
        <kbd key={label}>{label}</kbd>
      ))}
    </span>
  );
}
