import type { APIRequest, BrowserContext } from "@playwright/test";
import { serve } from "./server";
import { Shop } from "./shop";

export const PASSWORD = "a long password";

const PEOPLE = { Root: "admin", Maya: "merchandiser", Jonas: "merchandiser", Ada: "auditor" };
export type Person = keyof typeof PEOPLE | (string & {});

/** A new shop with nothing in it but its people, each signed in. */
export async function openSite(requests: APIRequest, settings: Record<string, string>) {
  const { setupLink, ...server } = await serve(settings);
  const baseURL = setupLink.origin;
  const shop = new Shop(await requests.newContext({ baseURL }));
  const secret = setupLink.hash.slice(1);
  await shop.send("POST", "/setup", { secret, name: "Owner", password: PASSWORD });

  const cookies: Record<string, Awaited<ReturnType<BrowserContext["cookies"]>>> = {};
  async function addPerson(name: string, rights: object) {
    const { id } = await shop.send("POST", "/users", { name, password: PASSWORD, ...rights });
    const own = await requests.newContext({ baseURL });
    await own.post("/v1/session", { data: { name, password: PASSWORD } });
    cookies[name] = (await own.storageState()).cookies;
    return id as string;
  }
  for (const [name, role] of Object.entries(PEOPLE)) await addPerson(name, { role });
  return { baseURL, shop, cookies, addPerson, ...server };
}

export type Site = Awaited<ReturnType<typeof openSite>>;
