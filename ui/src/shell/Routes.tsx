import { Compass } from "lucide-react";
import { Redirect, Route, Switch } from "wouter";
import { AccessHistoryPage } from "../audit/AccessHistory";
import { CampaignPage } from "../campaigns/CampaignPage";
import { CategoryPage } from "../categories/CategoryPage";
import { Page } from "../kit/Page";
import { Empty } from "../kit/states";
import { ToExposure } from "../leaders/Leaders";
import { categoryPath } from "../lib/url";
import { RecipePage } from "../recipes/RecipeEditor";
import { useSession } from "../session/session";
import { useSections } from "./sections";

export function Routes() {
  const { canReadAccess } = useSession();
  return (
    <Switch>
      {useSections().map(({ path, page }) => (
        <Route key={path} path={path} component={page} />
      ))}
      <Route path="/exposure">{() => <ToExposure path="/leaders" />}</Route>
      <Route path="/categories/:id/exposure">
        {({ id }) => <ToExposure path={categoryPath(id, "leaders")} />}
      </Route>
      <Route path="/categories/:id/:tab?">
        {({ id, tab }) => <CategoryPage key={id} id={id} tab={tab} />}
      </Route>
      <Route path="/shopify">
        <Redirect to="/shop" replace />
      </Route>
      {canReadAccess && <Route path="/history/access" component={AccessHistoryPage} />}
      <Route path="/campaigns/:id">{({ id }) => <CampaignPage key={id} id={id} />}</Route>
      <Route path="/recipes/:id">{({ id }) => <RecipePage key={id} id={id} />}</Route>
      <Route>
        <Page title="Not found">
          <Empty icon={Compass} title="There is no page here">
            The link may be out of date, or for another role than yours.
          </Empty>
        </Page>
      </Route>
    </Switch>
  );
}
