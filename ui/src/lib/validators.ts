/** Validators for URL parameters. Each returns what it expected, or undefined if valid. */

import { Temporal } from "temporal-polyfill";

export type Validator = (text: string) => string | undefined;

const fromParser =
  (expected: string, pattern: RegExp, parse: (text: string) => unknown): Validator =>
  (text) => {
    try {
      return pattern.test(text) && parse(text) ? undefined : expected;
    } catch {
      return expected;
    }
  };

export const validateDate = fromParser("a date", /^\d{4}-\d\d-\d\d$/, (text) =>
  Temporal.PlainDate.from(text),
);

export const validateTime = fromParser("a time", /^\d{4}-.*:\d\d:\d\d.*[Z\d]$/, (text) =>
  Temporal.Instant.from(text),
);

export const validateInteger: Validator = (text) =>
  /^\d{1,15}$/.test(text) ? undefined : "a whole number";

export const validateTimeOrVersion: Validator = (text) =>
  validateTime(text) && validateInteger(text) && "a time or a version";

export const oneOf =
  (options: object): Validator =>
  (text) =>
    Object.hasOwn(options, text) ? undefined : "one of this page's choices";

export const validateUuid: Validator = (text) =>
  /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ? undefined : "an ID";
