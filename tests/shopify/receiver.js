// A shop's endpoint for Endcap's webhook, which checks it with the Standard Webhooks library.

import { Webhook } from "standardwebhooks";
import { seen, spend } from "./state.js";

const webhook = new Webhook("whsec_c2VjcmV0LW9mLXRoZS1zdGFuZC1pbi1zaG9w");

export function receive(headers, body) {
  let event;
  try {
    event = webhook.verify(body, headers);
  } catch {
    return [401, "bad signature"];
  }
  const status = spend("hookFailures") ? 500 : 200;
  seen.hooks.push({ id: headers["webhook-id"], status, ...event });
  return [status, null];
}

/** A chat's incoming webhook, which takes only `{"text": …}`. */
export function chat(headers, body) {
  const { text, ...others } = JSON.parse(body);
  const isWellFormed = typeof text === "string" && Object.keys(others).length === 0;
  if (!isWellFormed || headers["content-type"] !== "application/json")
    return [400, "invalid_payload"];
  if (spend("hookFailures")) return [500, "rollup_error"];
  seen.alerts.push(text);
  return [200, "ok"];
}
