import { generateKeyPairSync, sign, type KeyObject } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

const CLIENT = { client_id: "endcap", client_secret: "a secret of the tests" };

async function listen(port = 0) {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening");
  return { server, port: (server.address() as AddressInfo).port };
}

function withAudience(token: string, audience: string, key: KeyObject) {
  const [header, payload] = token.split(".");
  const claims = JSON.parse(Buffer.from(payload, "base64url").toString());
  const signed = `${header}.${Buffer.from(JSON.stringify({ ...claims, aud: [audience, claims.aud] })).toString("base64url")}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
}

/**
 * A real OpenID provider, and the settings of an Endcap that uses it. It is at `localhost` and
 * Endcap at 127.0.0.1, so that a browser treats them as two sites.
 */
export async function startOidcProvider({ emailInIdToken = false, audience = "" } = {}) {
  const [{ server, port }, endcap] = [await listen(), await listen()];
  endcap.server.close();
  const [issuer, site] = [`http://localhost:${port}`, `http://127.0.0.1:${endcap.port}`];
  const accounts = new Map<string, { email: string; email_verified?: boolean }>();
  /** The query of each request to sign someone in. */
  const requests: URLSearchParams[] = [];

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    clients: [{ ...CLIENT, redirect_uris: [`${site}/v1/session/sso/callback`] }],
    claims: { email: ["email", "email_verified", "xms_edov", "updated_at", "azp"] },
    conformIdTokenClaims: !emailInIdToken,
    pkce: { required: () => true },
    cookies: { keys: ["a key of the tests"] },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts.get(sub) }) }),
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  });

  /** Its own sign-in page would load a font from another host. */
  async function interact(request: IncomingMessage, response: ServerResponse) {
    const accountId = new URL(request.url!, issuer).searchParams.get("account");
    if (accountId === null) {
      response.setHeader("content-type", "text/html");
      return response.end(`<form><input name="account" aria-label="Account"></form>`);
    }
    if (!accounts.has(accountId)) {
      return provider.interactionFinished(request, response, { error: "access_denied" });
    }
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }
  if (audience) {
    // The library has no setting for a further audience, so its ID tokens are signed again with one.
    provider.use(async (context, next) => {
      await next();
      const body = context.body as { id_token?: string } | undefined;
      if (body?.id_token) body.id_token = withAudience(body.id_token, audience, privateKey);
    });
  }
  const handle = provider.callback();
  server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    if (request.url!.startsWith("/auth?"))
      requests.push(new URL(request.url!, issuer).searchParams);
    void (request.url!.startsWith("/interaction/") ? interact : handle)(request, response);
  });

  function stop() {
    server.close();
    server.closeAllConnections();
  }
  async function whileStopped(action: () => Promise<void>) {
    stop();
    await action().finally(() => once(server.listen(port, "127.0.0.1"), "listening"));
  }
  const env = {
    ENDCAP_LISTEN: `127.0.0.1:${endcap.port}`,
    ENDCAP_PUBLIC_URL: site,
    ENDCAP_OIDC_ISSUER: issuer,
    ENDCAP_OIDC_CLIENT_ID: CLIENT.client_id,
    ENDCAP_OIDC_CLIENT_SECRET: CLIENT.client_secret,
  };
  return { accounts, requests, env, stop, whileStopped };
}
