import { test as base, expect, type APIRequestContext, type Page } from "@playwright/test";
import { startOidcProvider } from "./support/provider";
import { alerts, button, field, link, submit } from "./support/screen";
import { serve } from "./support/server";
import { Shop } from "./support/shop";
import { PASSWORD } from "./support/test";

async function openSite(
  requests: { newContext: (options: object) => Promise<APIRequestContext> },
  { emailInIdToken = false, audience = "", env = {} } = {},
) {
  const provider = await startOidcProvider({ emailInIdToken, audience });
  const { setupLink, stop, log } = await serve({ ...provider.env, ...env });
  const shop = new Shop(await requests.newContext({ baseURL: setupLink.origin }));
  const secret = setupLink.hash.slice(1);
  await shop.send("POST", "/setup", { secret, name: "Owner", password: PASSWORD });

  /** Someone whom both an admin and the provider know. */
  function add(name: string, claims: object = { email_verified: true }) {
    const email = `${name}@example.com`;
    provider.accounts.set(name, { email, ...claims });
    return shop.send("POST", "/users", { name, email, role: "auditor" });
  }
  const close = () => stop().then(provider.stop);
  return { url: setupLink.origin, provider, shop, add, log, close };
}

type Site = Awaited<ReturnType<typeof openSite>>;

const test = base.extend<{ newPage: () => Promise<Page> }, { site: Site }>({
  site: [
    async ({ playwright }, use) => {
      const site = await openSite(playwright.request);
      await use(site);
      await site.close();
    },
    { scope: "worker", timeout: 300_000 },
  ],
  baseURL: ({ site }, use) => use(site.url),
  /** In a browser of its own. */
  newPage: async ({ browser }, use) => {
    await use(async () => (await browser.newContext()).newPage());
    for (const context of browser.contexts()) await context.close();
  },
});

async function signOn(page: Page, account: string, from = "/") {
  await page.goto(from);
  await link(page, "Use single sign-on").click();
  await field(page, "Account").fill(account);
  await page.keyboard.press("Enter");
}

/** Goes through the provider with a browser's cookies, and stops short of the callback. */
async function callbackFor({ request }: Page, account: string) {
  const follow = async (url: string) =>
    new URL((await request.get(url, { maxRedirects: 0 })).headers().location, url).href;
  const start = (await (await request.get("/v1/setup")).json()).single_sign_on;
  // This provider refuses to offer a choice of accounts, so Endcap asks it again without.
  const authorization = await follow(await follow(await follow(start)));
  const resume = await follow(`${await follow(authorization)}?account=${account}`);
  return { authorization: new URL(authorization), callback: await follow(resume) };
}

async function isKeptOut(page: Page, why: string) {
  await alerts(page, why);
  await link(page, "Back to sign-in").click();
  await expect(button(page, "Sign in")).toBeVisible();
  expect(await page.evaluate(async () => (await fetch("/v1/session")).status)).toBe(401);
}

const isIn = (page: Page, name: string) => expect(page.locator(".account")).toContainText(name);

test("someone added by email gets to the page they asked for", async ({ site, page, newPage }) => {
  const admin = await newPage();
  await admin.goto("/access");
  await field(admin, "Name").fill("Owner");
  await field(admin, "Password").fill(PASSWORD);
  await button(admin, "Sign in").click();
  await button(admin, "Add a person").click();
  await field(admin, "Name").fill("Noor");
  await field(admin, "Email").fill("Noor@example.com");
  await submit(admin);

  site.provider.accounts.set("n-17", { email: "noor@EXAMPLE.com", email_verified: true });
  await signOn(page, "n-17", "/history?action=pin");
  await isIn(page, "Noor");
  await expect(page).toHaveURL("/history?action=pin");
  await expect(button(page, "Change your password")).toBeHidden();
  await link(page, "People and tokens").click();
  await expect(page.locator(".change").first()).toContainText("first used single sign-on as Noor");
});

test("a person is bound to their account, not to its email", async ({ site, newPage }) => {
  const { accounts } = site.provider;
  const attempt = async (account: string) => {
    const page = await newPage();
    await signOn(page, account);
    return page;
  };
  const { id } = await site.add("bo");
  await isIn(await attempt("bo"), "bo");

  accounts.set("bo", { email: "married@example.com", email_verified: true });
  accounts.set("successor", { email: "bo@example.com", email_verified: true });
  const first = await attempt("bo");
  await isIn(first, "bo");
  await isKeptOut(await attempt("successor"), "signs in with another account");

  await site.shop.send("PATCH", `/users/${id}`, { email: null });
  await site.shop.send("PATCH", `/users/${id}`, { email: "bo@example.com" });
  await expect(button(first, "Sign in")).toBeVisible();
  await isIn(await attempt("successor"), "bo");
});

test("the unknown, the unverified and those who cancel are told so", async ({ site, newPage }) => {
  site.provider.accounts.set("stranger", { email: "stranger@example.com", email_verified: true });
  await site.add("unverified", { email_verified: false });
  await site.add("unsaid", {});
  for (const [account, why] of [
    ["stranger", "Ask an admin to add you"],
    ["unverified", "has not verified your email"],
    ["unsaid", "has not verified your email"],
    ["nobody", "was cancelled"],
  ]) {
    const page = await newPage();
    await signOn(page, account);
    await isKeptOut(page, why);
  }
});

test("a callback works once, and only in its own browser", async ({ site, page, newPage }) => {
  await site.add("cy");
  const { authorization, callback } = await callbackFor(page, "cy");
  expect(authorization.searchParams.get("code_challenge_method")).toBe("S256");
  expect(authorization.searchParams.get("nonce")).toBeTruthy();
  const cookies = await page.context().cookies();

  const other = await newPage();
  await other.goto(callback);
  await isKeptOut(other, "another browser");
  const own = new URL((await callbackFor(other, "cy")).callback);
  await other.goto(callback);
  await isKeptOut(other, "another browser");

  await page.goto(callback);
  await isIn(page, "cy");
  await button(page, "Sign out").click();
  await button(page, "Sign in").waitFor();
  await page.goto(callback);
  await isKeptOut(page, "used already");

  // Even with the cookies of that time, and a new code from the provider.
  await page.context().addCookies(cookies);
  await page.goto(authorization.href);
  await isKeptOut(page, "used already");

  // A code is tied to the browser that asked for it, whatever state comes with it.
  const foreign = new URL((await callbackFor(await newPage(), "cy")).callback);
  own.searchParams.set("code", foreign.searchParams.get("code")!);
  await other.goto(own.href);
  await isKeptOut(other, "another browser");
});

test("an ID token with another nonce is refused", async ({ site, page }) => {
  await site.add("di");
  const started = await page.request.get("/v1/session/sso", { maxRedirects: 0 });
  const authorization = new URL(started.headers().location);
  authorization.searchParams.set("nonce", "another");
  authorization.searchParams.delete("prompt");
  await page.goto(authorization.href);
  await field(page, "Account").fill("di");
  await page.keyboard.press("Enter");
  await isKeptOut(page, "an answer that Endcap cannot use");
});

test("it returns only to a page of the back office", async ({ site, newPage }) => {
  await site.add("ed");
  const elsewhere = new URL(site.provider.env.ENDCAP_OIDC_ISSUER).host;
  for (const target of [`http://${elsewhere}`, `//${elsewhere}`, `/\\${elsewhere}`]) {
    const page = await newPage();
    await page.goto(`/v1/session/sso?page=${encodeURIComponent(target)}`);
    await field(page, "Account").fill("ed");
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL("/");
  }
});

test("while the provider is down, passwords work", async ({ site, page, newPage }) => {
  await site.add("fay");
  const halfway = await newPage();
  const { callback } = await callbackFor(halfway, "fay");
  await site.provider.whileStopped(async () => {
    await halfway.goto(callback);
    await isKeptOut(halfway, "cannot be reached");
    await page.goto("/");
    await link(page, "Use single sign-on").click();
    await isKeptOut(page, "cannot be reached");
    await field(page, "Name").fill("Owner");
    await field(page, "Password").fill(PASSWORD);
    await button(page, "Sign in").click();
    await isIn(page, "Owner");
  });
  const later = await newPage();
  await signOn(later, "fay");
  await isIn(later, "fay");
});

test("the email may come in the ID token", async ({ playwright, newPage }) => {
  const site = await openSite(playwright.request, { emailInIdToken: true });
  try {
    const [verified, unverified] = [await newPage(), await newPage()];
    await site.add("gil");
    await site.add("hal", { email_verified: false });
    await signOn(verified, "gil", site.url);
    await isIn(verified, "gil");
    await signOn(unverified, "hal", site.url);
    await isKeptOut(unverified, "has not verified");
  } finally {
    await site.close();
  }
});

test("a wrong client secret is logged as the cause, and not itself", async ({
  playwright,
  page,
}) => {
  const env = { ENDCAP_OIDC_CLIENT_SECRET: "hunter2hunter2", ENDCAP_LOG: "endcap=trace" };
  const site = await openSite(playwright.request, { env });
  try {
    await site.add("ida");
    await signOn(page, "ida", site.url);
    await isKeptOut(page, "Tell an admin");
    expect(site.log()).toContain("invalid_client");
    expect(site.log()).not.toContain("hunter2");
  } finally {
    await site.close();
  }
});

test("the claims of Entra ID, Zitadel and Auth0 get a person in", async ({
  playwright,
  newPage,
}) => {
  const site = await openSite(playwright.request, { emailInIdToken: true, audience: "a project" });
  try {
    for (const [name, claims, whyNot] of [
      ["entra", { xms_edov: true }],
      ["guest", { xms_edov: false }, "has not verified"],
      ["zitadel", { email_verified: true, azp: "endcap" }],
      [
        "sibling",
        { email_verified: true, azp: "another client" },
        "an answer that Endcap cannot use",
      ],
      ["auth0", { email_verified: true, updated_at: "2026-03-01T12:00:00.000Z" }],
    ] as const) {
      const page = await newPage();
      await site.add(name, claims);
      await signOn(page, name, site.url);
      await (whyNot ? isKeptOut(page, whyNot) : isIn(page, name));
    }
  } finally {
    await site.close();
  }
});

test("a setting trusts the emails of Authentik or Keycloak", async ({ playwright, page }) => {
  const site = await openSite(playwright.request, { env: { ENDCAP_OIDC_TRUST_EMAILS: "on" } });
  try {
    await site.add("jo", { email_verified: false });
    await signOn(page, "jo", site.url);
    await isIn(page, "jo");
  } finally {
    await site.close();
  }
});

test("after a wrong account or a sign-out, the next person can choose", async ({ site, page }) => {
  site.provider.accounts.set("private", { email: "private@example.com", email_verified: true });
  await site.add("kim");
  await site.add("lou");
  await signOn(page, "private");
  expect(site.provider.requests.at(-2)?.get("prompt")).toBe("select_account");
  await isKeptOut(page, "use another account");
  for (const name of ["kim", "lou"]) {
    await signOn(page, name);
    await isIn(page, name);
    await button(page, "Sign out").click();
    await button(page, "Sign in").waitFor();
  }
});
