import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Place } from "../../api/types";
import { Input, SearchBox } from "../../kit/fields";
import { FormDialog, type GetField } from "../../kit/Form";
import { Segmented } from "../../kit/Segmented";
import { QueryLoader } from "../../kit/states";
import { useDebounced } from "../../lib/useDebounced";
import { readSlice, type Item, type ShelfSource } from "../../shelf/source";
import { describeProducts } from "../describe";
import { ProductChoice } from "./ProductChoice";
import type { EditDialogProps } from "./props";

const MODES = { position: "To a position", before: "Before a product", after: "After a product" };

export function MoveDialog({ source, items, submit, onClose }: EditDialogProps) {
  const [mode, setMode] = useState<keyof typeof MODES>("position");
  const [text, setText] = useState("");
  const [anchorId, setAnchorId] = useState<string>();
  const products = items.map((item) => item.id);
  const neighbours = useNeighbours(source, text, products, mode !== "position");
  // A choice that the search hides does not count.
  const anchor = neighbours.data?.find(({ id }) => id === anchorId);

  function place(getField: GetField): Place {
    if (mode === "position") return { position: Number(getField("position")) };
    if (!anchor) throw new Error("Choose a product to go beside");
    return mode === "before" ? { before: anchor.id } : { after: anchor.id };
  }

  return (
    <FormDialog
      title={`Move ${describeProducts(items.map((item) => item.name))}`}
      action="Move"
      onSubmit={(getField) =>
        submit([{ op: "move", products, to: place(getField) }], anchor && [anchor])
      }
      onClose={onClose}
    >
      <Segmented label="Where" options={MODES} value={mode} onChange={setMode} />
      {mode === "position" ? (
        <Input label="Position" name="position" type="number" min={1} max={2_000_000} required />
      ) : (
        <>
          <SearchBox label="Find its neighbour" value={text} onText={setText} autoFocus />
          <AnchorPicker matches={neighbours} chosen={anchor} onChoose={setAnchorId} />
        </>
      )}
      {source.plan && mode !== "position" && (
        <p className="muted">The campaign keeps the position that this gives, not the neighbour.</p>
      )}
    </FormDialog>
  );
}

function useNeighbours(source: ShelfSource, text: string, except: string[], enabled: boolean) {
  const search = { ...source, where: undefined, q: useDebounced(text.trim()) };
  return useQuery({
    queryKey: ["category", source.category, "matches", search],
    queryFn: ({ signal }) => readSlice(search, 0, 30, signal),
    select: ({ rows }) => rows.map((row) => row.item).filter(({ id }) => !except.includes(id)),
    placeholderData: keepPreviousData,
    enabled,
  });
}

interface AnchorPickerProps {
  matches: ReturnType<typeof useNeighbours>;
  chosen?: Item;
  onChoose: (id: string) => void;
}

function AnchorPicker({ matches, chosen, onChoose }: AnchorPickerProps) {
  return (
    <div className="choices" role="radiogroup" aria-label="Neighbour">
      <QueryLoader query={matches}>
        {(found) =>
          found.map((item) => (
            <ProductChoice
              key={item.id}
              product={item}
              type="radio"
              name="anchor"
              checked={item.id === chosen?.id}
              onChange={() => onChoose(item.id)}
            />
          ))
        }
      </QueryLoader>
      {matches.data?.length === 0 && <p className="muted more">No other product matches.</p>}
    </div>
  );
}
