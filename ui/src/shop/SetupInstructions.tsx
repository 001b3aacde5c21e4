import type { ReactNode } from "react";
import type { Platform } from "./queries";

const START = (
  <>
    The command <code>endcap sync</code> has a dry run that shows what would change. Then start
    Endcap again.
  </>
);

const STOREFRONT = (
  <>
    Have the storefront ask Endcap for each category's order. The manual's page “Connecting a shop”
    has the few lines that it takes.
  </>
);

const STEPS: Record<Platform, ReactNode[]> = {
  shopify: [
    <>
      In Shopify's Dev Dashboard, create an app in the organization that owns the shop. Give it the
      scopes <code>read_products</code>, <code>write_products</code>, <code>read_publications</code>{" "}
      and <code>read_orders</code>, and install it on the shop.
    </>,
    <>
      For sales, enable protected customer data, level 1, under the app's Settings › Access
      requests. Select no names, addresses, emails or phones.
    </>,
    <>
      Have whoever runs Endcap set <code>SHOPIFY_SHOP</code> to the shop's NAME.myshopify.com, and{" "}
      <code>SHOPIFY_CLIENT_ID</code> and <code>SHOPIFY_CLIENT_SECRET</code> from the app's settings.
    </>,
    START,
    <>
      Each collection becomes a category, in the order that the shop shows. Open one and choose
      “Send to the shop”. Until then, nothing is written to Shopify.
    </>,
  ],
  medusa: [
    <>
      In Medusa's dashboard, create a key under Settings › Secret API Keys. It has an admin's
      rights, so give Endcap one of its own. Endcap only reads: products, categories, collections,
      regions, the store, publishable keys and orders.
    </>,
    <>
      Have whoever runs Endcap set <code>MEDUSA_URL</code> to the Medusa server's address, and{" "}
      <code>MEDUSA_API_KEY</code> to that key.
    </>,
    START,
    STOREFRONT,
  ],
  vendure: [
    <>
      In Vendure's configuration, add <code>api-key</code> to <code>authOptions.tokenMethod</code>.
    </>,
    <>
      In its dashboard, create a role on the default channel with only the permissions{" "}
      <code>ReadCatalog</code>, <code>ReadChannel</code> and <code>ReadOrder</code>, and an API key
      with that role.
    </>,
    <>
      Have whoever runs Endcap set <code>VENDURE_URL</code> to the Admin API's address, and{" "}
      <code>VENDURE_API_KEY</code> to that key.
    </>,
    START,
    STOREFRONT,
  ],
};

export function SetupInstructions({ platform }: { platform: Platform }) {
  return (
    <ol className="shop-steps">
      {STEPS[platform].map((step, nth) => (
        <li key={nth}>{step}</li>
      ))}
    </ol>
  );
}
