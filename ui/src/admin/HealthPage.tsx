import { useMutation, useQuery } from "@tanstack/react-query";
import { HeartPulse } from "lucide-react";
import { api, byId, call } from "../api/client";
import { explain } from "../api/explain";
import type { Schemas } from "../api/types";
import { useReadiness, type StoreName, type Readiness } from "../api/useReadiness";
import type { CategoryEntry } from "../categories/directory";
import { useCategories } from "../categories/queries";
import { Badge, type Tone } from "../kit/Badge";
import { Button } from "../kit/Button";
import { SearchBox } from "../kit/fields";
import { announce, warn } from "../kit/Toasts";
import { Content, Page } from "../kit/Page";
import { Empty, QueryLoader, ShowMoreList } from "../kit/states";
import { Table } from "../kit/Table";
import { useSearchText } from "../lib/url";
import { pluralize, formatNumber, toSentence } from "../lib/text";

type StatusLabel = [label: string, tone?: Tone];

const REDIS: Record<Schemas["RedisState"], StatusLabel> = {
  in_step: ["In step", "accent"],
  out_of_step: ["Out of step", "amber"],
  not_loaded: ["Not loaded", "neutral"],
  unreachable: ["Unreachable", "danger"],
};
const UNKNOWN: StatusLabel = ["Unknown"];

const STORES = [
  { store: "postgres", name: "Postgres", job: "Holds everything. Without it, nothing is saved." },
  { store: "redis", name: "Redis", job: "Makes storefronts fast. Postgres stands in for it." },
] as const;

const COLUMNS = ["Category", "#Products", "#Version", "Redis", "Gap headroom", "_Actions"];
const POLL_MS = { healthy: 5000, unhealthy: 2000 };

function stateOf(store: StoreName, readiness?: Readiness): StatusLabel {
  if (!readiness) return UNKNOWN;
  if (readiness[`${store}_trouble`]) return ["Not working", "danger"];
  return readiness[store] ? ["Reachable", "accent"] : REDIS.unreachable;
}

export function HealthPage() {
  const [text, setText] = useSearchText();
  const categories = useCategories(text);
  const readiness = useReadiness();
  return (
    <Page
      title="Health"
      actions={<SearchBox label="Find categories" value={text} onText={setText} />}
    >
      <Content>
        <Table label="Stores" columns={["Store", "What it does", "#State"]}>
          {STORES.map(({ store, name, job }) => {
            const trouble = readiness?.[`${store}_trouble`];
            const [state, tone] = stateOf(store, readiness);
            return (
              <tr key={store}>
                <td>
                  <strong>{name}</strong>
                </td>
                <td>
                  <p className="muted">{job}</p>
                  {trouble && <strong>{toSentence(trouble)}</strong>}
                </td>
                <td className="number">
                  <Badge tone={tone}>{state}</Badge>
                </td>
              </tr>
            );
          })}
        </Table>
        <QueryLoader query={categories}>
          {(entries) => (
            <ShowMoreList
              items={entries}
              size={24}
              empty={<Empty icon={HeartPulse} title="No categories found" />}
            >
              {(shown) => (
                <>
                  <p className="muted">
                    Endcap repairs Redis and widens gaps by itself; these buttons do it now.
                    Headroom is how many more drops the tightest gap takes.
                  </p>
                  <Table label="Health" columns={COLUMNS}>
                    {shown.map((category) => (
                      <HealthRow key={category.id} {...{ category, readiness }} />
                    ))}
                  </Table>
                </>
              )}
            </ShowMoreList>
          )}
        </QueryLoader>
      </Content>
    </Page>
  );
}

interface RowProps {
  category: CategoryEntry;
  readiness?: Readiness;
}

function HealthRow({ category: { id, label, size, version }, readiness }: RowProps) {
  const { data, error, refetch } = useQuery({
    queryKey: ["category", id, "health", readiness],
    queryFn: ({ signal }) => call(api.GET("/v1/categories/{id}/health", { ...byId(id), signal })),
    enabled: readiness?.postgres === true,
    refetchInterval: ({ state }) =>
      POLL_MS[state.data?.redis === "in_step" ? "healthy" : "unhealthy"],
    gcTime: 0,
  });
  const task = useMutation({
    mutationFn: (run: () => Promise<string>) => run(),
    onSuccess: (outcome) => void announce(outcome),
    onError: (failure) => warn(explain(failure)),
    onSettled: () => refetch(),
  });

  async function rebuild() {
    await call(api.POST("/v1/categories/{id}/rebuild", byId(id)));
    return `Rebuilt ${label} in Redis`;
  }

  async function renormalize() {
    const { respaced } = await call(api.POST("/v1/categories/{id}/renormalize", byId(id)));
    return respaced > 0 ? `Respaced ${pluralize(respaced, "product")}` : `${label} has room enough`;
  }

  const [state, tone]: StatusLabel =
    error || !readiness?.postgres ? UNKNOWN : data ? REDIS[data.redis] : ["Checking…"];
  return (
    <tr>
      <td>
        <strong>{label}</strong>
      </td>
      <td className="number">{formatNumber(size)}</td>
      <td className="number">{formatNumber(version)}</td>
      <td>
        <Badge tone={tone}>{state}</Badge>
      </td>
      <td>{typeof data?.headroom === "number" && pluralize(data.headroom, "drop")}</td>
      <td className="number">
        <Button tone="quiet" disabled={task.isPending} onClick={() => task.mutate(rebuild)}>
          Rebuild
        </Button>
        <Button tone="quiet" disabled={task.isPending} onClick={() => task.mutate(renormalize)}>
          Renormalize
        </Button>
      </td>
    </tr>
  );
}
