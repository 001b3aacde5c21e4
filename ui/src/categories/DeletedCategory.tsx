import { useQuery } from "@tanstack/react-query";
import { SearchX, Trash2 } from "lucide-react";
import { UndoChange } from "../arrange/UndoChange";
import { actorName } from "../audit/Actor";
import { PastView } from "../audit/PastView";
import { readHistory } from "../audit/readHistory";
import { Empty, QueryLoader } from "../kit/states";
import { formatDateTime } from "../lib/time";
import { useSession } from "../session/session";

/** The change that deleted a category; null if there never was such a category. */
export const useDeletion = (category: string, enabled = true) =>
  useQuery({
    queryKey: ["category", category, "deletion"],
    queryFn: () => readHistory({ category, action: "settings", limit: 1 }),
    select: ({ items }) => items.find(({ settings }) => settings?.deleted) ?? null,
    enabled,
  });

export function DeletedCategory({ category }: { category: string }) {
  const { canEditShop } = useSession();
  return (
    <QueryLoader query={useDeletion(category)}>
      {(deletion) =>
        deletion ? (
          <>
            <p className="banner">
              <Trash2 />
              <span className="grow">
                <strong>{actorName(deletion)} deleted this category</strong> on{" "}
                {formatDateTime(deletion.at)}.
              </span>
              {canEditShop && (
                <UndoChange change={deletion.change} label="Undo the deletion" tone="primary" />
              )}
            </p>
            <PastView category={category} point={String(deletion.version - 1)} isLast />
          </>
        ) : (
          <Empty icon={SearchX} title="There is no such category">
            The link may be mistyped.
          </Empty>
        )
      }
    </QueryLoader>
  );
}
