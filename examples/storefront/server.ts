// Serves `/categories/ID`, rendered on the server from one call to Endcap. It stores nothing.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fetchPage, Refusal } from "./endcap.ts";
import { html, type Html } from "./html.ts";
import { settings } from "./settings.ts";
import { categoryView, layout } from "./views.ts";

const STYLE = readFileSync(new URL("style.css", import.meta.url));

const notice = (title: string, text: string) => layout(title, html`<p>${text}</p>`);

async function answer(path: string): Promise<[status: number, body: Html]> {
  try {
    const { pathname, searchParams } = new URL(`http://storefront${path}`);
    const category = /^\/categories\/([^/]+)$/.exec(pathname)?.[1];
    if (!category) return [404, notice("Not found", "Categories are at /categories/ID.")];
    const page = Math.max(1, parseInt(searchParams.get("page") ?? "") || 1);
    const found = await fetchPage(decodeURIComponent(category), searchParams, page);
    if (page > 1 && found.items.length === 0)
      return [404, notice("Not found", `${found.name} has no page ${page}.`)];
    return [200, categoryView(found, searchParams, page)];
  } catch (error) {
    const status = error instanceof Refusal ? error.status : undefined;
    if (status === 404 || error instanceof URIError)
      return [404, notice("Not found", "There is no such category, or no such market.")];
    if (status === 400 || status === 422)
      return [
        400,
        notice("Check the filters", "One of them cannot be used. Go back, and change it."),
      ];
    console.error(error);
    return [502, notice("Back shortly", "The products cannot be shown just now.")];
  }
}

const server = createServer(async ({ url = "/" }, response) => {
  if (url === "/style.css")
    return response.writeHead(200, { "content-type": "text/css" }).end(STYLE);
  const [status, body] = await answer(url);
  response.writeHead(status, { "content-type": "text/html; charset=utf-8" }).end(body.text);
});

server.listen(settings.port, "127.0.0.1", () => {
  console.log(`Open http://127.0.0.1:${(server.address() as AddressInfo).port}/categories/ID`);
});
