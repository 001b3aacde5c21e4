/** What a choice in an address may be. Each check answers what it expected, if the text is not that. */

import { Temporal } from "temporal-polyfill";

export type Check = (text: string) => string | undefined;

const parsing =
  (expected: string, shape: RegExp, parse: (text: string) => unknown): Check =>
  (text) => {
    try {
      return shape.test(text) && parse(text) ? undefined : expected;
    } catch {
      return expected;
    }
  };

export const aDate = parsing("a date", /^\d{4}-\d\d-\d\d$/, (text) =>
  Temporal.PlainDate.from(text),
);

export const aTime = parsing("a time", /^\d{4}-.*:\d\d:\d\d.*[Z\d]$/, (text) =>
  Temporal.Instant.from(text),
);

export const aNumber: Check = (text) => (/^\d{1,15}$/.test(text) ? undefined : "a whole number");

export const aTimeOrVersion: Check = (text) =>
  aTime(text) && aNumber(text) && "a time or a version";

export const oneOf =
  (options: object): Check =>
  (text) =>
    Object.hasOwn(options, text) ? undefined : "one of this page's choices";

export const anId: Check = (text) =>
  /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ? undefined : "an ID";
