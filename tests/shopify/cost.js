// Shopify's query costs, and the bucket that they are taken from.

import { getArgumentValues, getNamedType, isLeafType, Kind } from "graphql";
import { habits } from "./state.js";

let [used, at] = [0, Date.now()];

function available() {
  used = Math.max(0, used - ((Date.now() - at) / 1000) * habits.restoreRate);
  at = Date.now();
  return habits.bucket - used;
}

export const bucket = {
  take(points) {
    if (points > available()) return false;
    used += points;
    return true;
  },
  status: () => ({
    maximumAvailable: habits.bucket,
    currentlyAvailable: Math.floor(available()),
    restoreRate: habits.restoreRate,
  }),
};

export function costOf(schema, { definitions }, variables) {
  const operation = definitions.find(({ kind }) => kind === Kind.OPERATION_DEFINITION);
  if (operation.operation === "mutation") return 10 * operation.selectionSet.selections.length;

  const sum = (type, { selectionSet }) =>
    selectionSet.selections.reduce((total, selection) => total + cost(type, selection), 0);

  function cost(parent, node) {
    if (node.kind !== Kind.FIELD) {
      const fragment = node.name
        ? definitions.find((d) => d.name?.value === node.name.value)
        : node;
      return sum(schema.getType(fragment.typeCondition.name.value), fragment);
    }
    const field = parent.getFields()[node.name.value];
    const type = getNamedType(field?.type);
    if (!type || isLeafType(type) || type.name === "PageInfo") return 0;
    if (!type.name.endsWith("Connection")) return 1 + sum(type, node);
    const { first } = getArgumentValues(field, node, variables);
    const nodes = habits.costs === "linear" ? first : Math.max(1, Math.floor(2 * Math.log(first)));
    return 2 + nodes * sum(type, node);
  }

  return sum(schema.getQueryType(), operation);
}
