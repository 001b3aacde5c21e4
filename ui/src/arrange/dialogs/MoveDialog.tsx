import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Place } from "../../api/types";
import { Input, SearchBox } from "../../kit/fields";
import { FormDialog, type GetField } from "../../kit/Form";
import { Segmented } from "../../kit/Segmented";
import { QueryLoader } from "../../kit/states";
import { useDebounced } from "../../lib/useDebounced";
import { readStretch, type Item, type Source } from "../../shelf/source";
import { naming } from "../describe";
import { ProductChoice } from "./ProductChoice";
import type { EditDialogProps } from "./props";

const WAYS = { position: "To a position", before: "Before a product", after: "After a product" };

export function MoveDialog({ source, items, submit, onClose }: EditDialogProps) {
  const [way, setWay] = useState<keyof typeof WAYS>("position");
  const [anchor, setAnchor] = useState<Item>();
  const products = items.map((item) => item.id);

  function place(getField: GetField): Place {
    if (way === "position") return { position: Number(getField("position")) };
    if (!anchor) throw new Error("Choose a product to go beside");
    return way === "before" ? { before: anchor.id } : { after: anchor.id };
  }

  return (
    <FormDialog
      title={`Move ${naming(items.map((item) => item.name))}`}
      action="Move"
      onSubmit={(getField) =>
        submit([{ op: "move", products, to: place(getField) }], anchor && [anchor])
      }
      onClose={onClose}
    >
      <Segmented label="Where" options={WAYS} value={way} onChange={setWay} />
      {way === "position" ? (
        <Input label="Position" name="position" type="number" min={1} max={2_000_000} required />
      ) : (
        <Neighbours source={source} except={products} chosen={anchor} onChoose={setAnchor} />
      )}
    </FormDialog>
  );
}

interface NeighboursProps {
  source: Source;
  except: string[];
  chosen?: Item;
  onChoose: (item: Item) => void;
}

function Neighbours({ source, except, chosen, onChoose }: NeighboursProps) {
  const [text, setText] = useState("");
  const search = { ...source, where: undefined, q: useDebounced(text.trim()) };
  const matches = useQuery({
    queryKey: ["category", source.category, "matches", search],
    queryFn: ({ signal }) => readStretch(search, 0, 30, signal),
    select: ({ rows }) => rows.map((row) => row.item).filter(({ id }) => !except.includes(id)),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <SearchBox label="Find its neighbour" value={text} onText={setText} autoFocus />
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
                onChange={() => onChoose(item)}
              />
            ))
          }
        </QueryLoader>
        {matches.data?.length === 0 && <p className="muted more">No other product matches.</p>}
      </div>
    </>
  );
}
