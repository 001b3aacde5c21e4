export function SetupInstructions() {
  return (
    <ol className="shop-steps">
      <li>
        In Shopify's Dev Dashboard, create an app in the organization that owns the shop. Give it
        the scopes <code>read_products</code>, <code>write_products</code> and{" "}
        <code>read_orders</code>, and install it on the shop.
      </li>
      <li>
        For sales, enable protected customer data, level 1, under the app's Settings › Access
        requests. Select no names, addresses, emails or phones.
      </li>
      <li>
        Have whoever runs Endcap set <code>SHOPIFY_SHOP</code> to the shop's NAME.myshopify.com, and{" "}
        <code>SHOPIFY_CLIENT_ID</code> and <code>SHOPIFY_CLIENT_SECRET</code> from the app's
        settings. The command <code>endcap sync</code> has a dry run that shows what would change.
      </li>
      <li>
        Start Endcap again. Each collection becomes a category, in the order that the shop shows.
      </li>
      <li>
        Open a category and choose “Send to the shop”. Until then, nothing is written to Shopify.
      </li>
    </ol>
  );
}
