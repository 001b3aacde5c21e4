const JOB_LABELS = new Map([
  ["system:recipe", "The recipe"],
  ["system:rule", "The rule for members"],
  ["system:shopify", "The Shopify sync"],
]);

/** Nobody else may have a name that starts so. */
export const isSystemActor = (actor: string) => actor.startsWith("system:");

/** To begin a sentence. The record has Endcap's own jobs under names such as `system:recipe`. */
export const actorLabel = (actor: string) =>
  JOB_LABELS.get(actor) ?? (isSystemActor(actor) ? "Endcap" : actor);
