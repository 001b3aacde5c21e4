import { useMutation, useQuery } from "@tanstack/react-query";
import { HeartPulse } from "lucide-react";
import { useState } from "react";
import { api, byId, call } from "../api/client";
import { explain } from "../api/explain";
import type { Category, Schemas } from "../api/types";
import { useCategories } from "../categories/queries";
import { Badge, type Tone } from "../kit/Badge";
import { Button } from "../kit/Button";
import { SearchBox } from "../kit/fields";
import { announce, warn } from "../kit/Notices";
import { Content, Page } from "../kit/Page";
import { Empty, Listed } from "../kit/states";
import { Table } from "../kit/Table";
import { count, formatNumber } from "../lib/text";

const REDIS: Record<Schemas["RedisState"], [label: string, tone: Tone]> = {
  in_step: ["In step", "accent"],
  out_of_step: ["Out of step", "amber"],
  not_loaded: ["Not loaded", "neutral"],
  unreachable: ["Unreachable", "danger"],
};

const COLUMNS = ["Category", "#Products", "#Version", "Redis", "Gap headroom", "_Actions"];

export function HealthPage() {
  const [text, setText] = useState("");
  const categories = useCategories(text);
  return (
    <Page
      title="Health"
      actions={<SearchBox label="Search categories" value={text} onText={setText} />}
    >
      <Content>
        <p className="muted">
          Endcap repairs Redis and widens gaps by itself; these buttons do it now. Headroom is how
          many more drops the tightest gap takes.
        </p>
        <Listed list={categories} empty={<Empty icon={HeartPulse} title="No categories found" />}>
          {(items) => (
            <Table label="Health" columns={COLUMNS}>
              {items.map((category) => (
                <HealthRow key={category.id} category={category} />
              ))}
            </Table>
          )}
        </Listed>
      </Content>
    </Page>
  );
}

function HealthRow({ category: { id, name, size, version } }: { category: Category }) {
  const {
    data: health,
    error,
    refetch,
  } = useQuery({
    queryKey: ["category", id, "health"],
    queryFn: () => call(api.GET("/v1/categories/{id}/health", byId(id))),
  });
  const task = useMutation({
    mutationFn: (run: () => Promise<string>) => run(),
    onSuccess: (outcome) => announce(outcome),
    onError: (failure) => warn(explain(failure)),
    onSettled: () => refetch(),
  });

  async function rebuild() {
    await call(api.POST("/v1/categories/{id}/rebuild", byId(id)));
    return `Rebuilt ${name} in Redis`;
  }

  async function renormalize() {
    const { respaced } = await call(api.POST("/v1/categories/{id}/renormalize", byId(id)));
    return respaced > 0 ? `Respaced ${count(respaced, "product")}` : `${name} has room enough`;
  }

  const [state, tone] = health ? REDIS[health.redis] : [error ? "Unknown" : "Checking…"];
  return (
    <tr>
      <td>
        <strong>{name}</strong>
      </td>
      <td className="number">{formatNumber(size)}</td>
      <td className="number">{formatNumber(version)}</td>
      <td>
        <Badge tone={tone}>{state}</Badge>
      </td>
      <td>{typeof health?.headroom === "number" && count(health.headroom, "drop")}</td>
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
