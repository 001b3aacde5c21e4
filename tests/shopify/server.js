// A stand-in for one Shopify shop, on loopback. Every request is validated and executed against
// Shopify's own schema. Tests steer it by `POST /control/NAME`; see controls.js.
// It prints its address, and ends when its standard input does.

import { Buffer } from "node:buffer";
import console from "node:console";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import process from "node:process";
import { text } from "node:stream/consumers";
import { URL, URLSearchParams } from "node:url";
import { gunzipSync } from "node:zlib";
import {
  buildClientSchema,
  execute,
  NoDeprecatedCustomRule,
  parse,
  specifiedRules,
  validate,
} from "graphql";
import { controls } from "./controls.js";
import { bucket, costOf } from "./cost.js";
import { chat, receive } from "./receiver.js";
import { root } from "./resolvers.js";
import { habits, seen, shop, spend } from "./state.js";

const VERSION = "2026-10";
const MAX_COST = 1000;

const packed = readFileSync(new URL("node_modules/schema.json.gz", import.meta.url));
const introspection = JSON.parse(Buffer.from(gunzipSync(packed)).toString());
const schema = buildClientSchema(introspection.data ?? introspection, { assumeValid: true });

function grant(form) {
  // Shopify does not repeat the secret, but a proxy's error page might.
  const refuse = (error) => [400, { error, error_description: `Refused: ${form}` }];
  if (habits.grantError) return refuse(habits.grantError);
  if (form.get("grant_type") !== "client_credentials") return refuse("unsupported_grant_type");
  if (form.get("client_id") !== shop.clientId || form.get("client_secret") !== shop.clientSecret)
    return refuse("invalid_client");
  const token = `shpat_${randomUUID()}`;
  shop.tokens.add(token);
  seen.tokens.push(token);
  const scope = habits.scopes.join(",");
  return [200, { access_token: token, scope, expires_in: habits.tokenSeconds }];
}

async function graphql(token, { query, variables }) {
  if (!shop.tokens.has(token)) {
    seen.unauthorized++;
    return [401, { errors: "[API] Invalid API key or access token" }];
  }
  const document = parse(query);
  const invalid = validate(schema, document, [...specifiedRules, NoDeprecatedCustomRule]);
  if (invalid.length > 0) return [200, { errors: invalid }];

  if (variables?.first > habits.largestPage) {
    if (typeof habits.overload === "number") return [habits.overload, {}];
    return [200, { errors: [{ message: "Timeout", extensions: { code: habits.overload } }] }];
  }

  const requestedQueryCost = costOf(schema, document, variables);
  const extensions = (actualQueryCost) => ({
    cost: { requestedQueryCost, actualQueryCost, throttleStatus: bucket.status() },
  });
  if (requestedQueryCost > MAX_COST) {
    const facts = { code: "MAX_COST_EXCEEDED", cost: requestedQueryCost, maxCost: MAX_COST };
    return [200, { errors: [{ message: "Query cost is too high", extensions: facts }] }];
  }
  if (spend("throttles") || !bucket.take(requestedQueryCost)) {
    seen.throttled++;
    if (habits.throttleStatus === 429) return [429, { errors: "Too many" }, { "retry-after": 1 }];
    const errors = [{ message: "Throttled", extensions: { code: "THROTTLED" } }];
    return [200, { errors, extensions: extensions(null) }];
  }

  const contextValue = {};
  const variableValues = variables;
  const result = await execute({ schema, document, rootValue: root, contextValue, variableValues });
  // Under the logarithmic costs nothing is refunded, which is the worst that Shopify could do.
  const used = habits.costs === "linear" ? JSON.stringify(result).split("{").length : Infinity;
  const actual = Math.min(requestedQueryCost, used);
  bucket.take(actual - requestedQueryCost);
  seen.points += actual;
  if (contextValue.loseAnswer) return undefined;
  return [200, { ...result, extensions: extensions(actual) }];
}

async function answer({ url, headers }, body) {
  if (url === "/control/shutDown") {
    server.close();
    return [200, null, { connection: "close" }];
  }
  if (url.startsWith("/control/"))
    return [200, controls[url.slice("/control/".length)](JSON.parse(body)) ?? null];
  if (url.startsWith("/hooks")) return receive(headers, body);
  if (url.startsWith("/chat")) return chat(headers, body);
  seen.requests++;
  if (habits.hangs) return new Promise(() => {});
  if (habits.status) return [habits.status, { errors: "Not here" }];
  if (url === "/admin/oauth/access_token") return grant(new URLSearchParams(body));
  if (url !== `/admin/api/${VERSION}/graphql.json`) return [404, { errors: "Not Found" }];
  return graphql(headers["x-shopify-access-token"], JSON.parse(body));
}

const server = createServer(async (request, response) => {
  const [status, body, headers] = (await answer(request, await text(request))) ?? [];
  if (!status) return void request.socket.destroy();
  response.writeHead(status, {
    "content-type": "application/json",
    "x-shopify-api-version": habits.version ?? VERSION,
    ...headers,
  });
  // `close` leaves busy connections open, and they would go on being served.
  response.end(JSON.stringify(body), () => server.listening || server.closeAllConnections());
});
server.keepAliveTimeout = 0;
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
