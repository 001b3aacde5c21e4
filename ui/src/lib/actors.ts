const ITSELF = "Endcap";
const JOB_LABELS = new Map([
  ["system:recipe", "The recipe"],
  ["system:rule", "The rule for members"],
  ["system:shopify", "The Shopify sync"],
  ["system:medusa", "The Medusa sync"],
  ["system:vendure", "The Vendure sync"],
]);

/** The prefix `system:` is reserved for Endcap's own jobs. */
export const isSystemActor = (actor: string) => actor.startsWith("system:");

/** Returns an actor's display name, turning `system:recipe` into "The recipe". */
export const actorLabel = (actor: string) =>
  JOB_LABELS.get(actor) ?? (isSystemActor(actor) ? ITSELF : actor);

export const SYSTEM_LABELS = [ITSELF, ...JOB_LABELS.values()];

/** Returns the history filter for a name as it is displayed. */
export function actorFilter(label = "") {
  const isLabel = (other: string) => other.toLowerCase() === label.toLowerCase();
  if (isLabel(ITSELF)) return { actor_kind: "system" as const };
  return { actor: [...JOB_LABELS].find(([, own]) => isLabel(own))?.[0] ?? (label || undefined) };
}
