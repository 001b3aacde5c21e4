const JOBS = new Map([
  ["system:recipe", "The recipe"],
  ["system:rule", "The rule for members"],
  ["system:shopify", "The Shopify sync"],
]);

/** Nobody else may have a name that starts so. */
export const isEndcap = (actor: string) => actor.startsWith("system:");

/** To begin a sentence. The record has Endcap's own jobs under names such as `system:recipe`. */
export const plainActor = (actor: string) =>
  JOBS.get(actor) ?? (isEndcap(actor) ? "Endcap" : actor);
