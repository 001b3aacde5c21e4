import { ArrowDown, ArrowUp, Plus, Trash2, X } from "lucide-react";
import { CategorySelect, InlineSelect } from "../conditions/InlineSelect";
import { ConditionBuilder } from "../conditions/ConditionBuilder";
import { FieldSelect } from "../conditions/FieldSelect";
import { Button, IconButton } from "../kit/Button";
import {
  conditionOf,
  kindOfKey,
  MAX_KEYS,
  NEW_KEYS,
  orderOf,
  type BlendTerm,
  type RankKey,
  type KeyKind,
  type SortDirection,
  type Ordering,
} from "./keys";
import { ordersOf } from "./describe";

const KINDS: Record<KeyKind, string> = {
  first: "Put first",
  last: "Put last",
  by: "Sort by",
  blend: "Sort by a blend",
  like: "Follow a category",
};
const WEIGHTS = [1, 2, 3, 4, 5, 10];

interface EditorProps<T> {
  value: T;
  onChange: (value: T) => void;
}

export function KeysEditor({ value: keys, onChange }: EditorProps<RankKey[]>) {
  const move = (from: number, to: number) =>
    onChange(keys.toSpliced(from, 1).toSpliced(to, 0, keys[from]!));

  function setKind(nth: number, kind: KeyKind) {
    const condition = (kind === "first" || kind === "last") && conditionOf(keys[nth]!);
    const kept = condition && (kind === "first" ? { first: condition } : { last: condition });
    onChange(keys.with(nth, kept || NEW_KEYS[kind]));
  }

  return (
    <section>
      <ol className="recipe-keys">
        {keys.map((key, nth) => (
          <li key={nth} className="panel" aria-label={`Rule ${nth + 1}`}>
            <div className="row">
              <div className="phrase grow">
                <span className="badge">{nth + 1}</span>
                <InlineSelect
                  label="Kind of rule"
                  options={KINDS}
                  value={kindOfKey(key)}
                  onChange={(kind) => setKind(nth, kind)}
                />
              </div>
              <IconButton
                icon={ArrowUp}
                label="Move this rule up"
                disabled={nth === 0}
                onClick={() => move(nth, nth - 1)}
              />
              <IconButton
                icon={ArrowDown}
                label="Move this rule down"
                disabled={nth === keys.length - 1}
                onClick={() => move(nth, nth + 1)}
              />
              <IconButton
                icon={Trash2}
                label="Remove this rule"
                disabled={keys.length === 1}
                onClick={() => onChange(keys.toSpliced(nth, 1))}
              />
            </div>
            <KeyEditor value={key} onChange={(next) => onChange(keys.with(nth, next))} />
          </li>
        ))}
      </ol>
      <div className="row">
        <Button
          icon={Plus}
          disabled={keys.length >= MAX_KEYS}
          onClick={() => onChange([...keys, NEW_KEYS.by])}
        >
          Add a rule
        </Button>
        <small className="grow">A later rule decides only where the earlier ones tie.</small>
      </div>
    </section>
  );
}

function KeyEditor({ value: key, onChange }: EditorProps<RankKey>) {
  if ("blend" in key) return <Blend value={key.blend} onChange={(blend) => onChange({ blend })} />;
  if ("first" in key || "last" in key) {
    return (
      <ConditionBuilder
        label="Products"
        isCompact
        value={conditionOf(key)!}
        onChange={(next) => onChange("first" in key ? { first: next } : { last: next })}
      />
    );
  }
  return (
    <div className="phrase">
      {"like" in key ? (
        <CategorySelect label="Category" value={key.like} onChange={(like) => onChange({ like })} />
      ) : (
        <OrderingEditor value={key} onChange={onChange} />
      )}
    </div>
  );
}

function OrderingEditor({ value, onChange }: EditorProps<Ordering>) {
  const order = orderOf(value);
  /** Changing the metric or period keeps the direction; another field gets its default. */
  function setField(by: Ordering["by"]) {
    const isAlike = typeof by !== "string" && typeof value.by !== "string";
    onChange({ by, order: isAlike ? order : (Object.keys(ordersOf(by))[0] as SortDirection) });
  }
  return (
    <>
      <FieldSelect value={value.by} onChange={setField} />
      <InlineSelect
        label="Order"
        options={ordersOf(value.by)}
        value={order}
        onChange={(next) => onChange({ by: value.by, order: next })}
      />
    </>
  );
}

function Blend({ value: blend, onChange }: EditorProps<BlendTerm[]>) {
  const change = (nth: number, to: Partial<BlendTerm>) =>
    onChange(blend.with(nth, { ...blend[nth]!, ...to }));
  const weights = (own: number) =>
    Object.fromEntries(
      [...WEIGHTS, own].map((n) => [n, n === 1 ? "counts once" : `counts ${n} times`]),
    );
  return (
    <div className="condition blend">
      {blend.map((part, nth) => (
        <div key={nth} className="part">
          <div className="phrase">
            <OrderingEditor value={part} onChange={(next) => change(nth, next)} />
            <InlineSelect
              label="Weight"
              options={weights(part.weight ?? 1)}
              value={String(part.weight ?? 1)}
              onChange={(weight) => change(nth, { weight: Number(weight) })}
            />
          </div>
          <IconButton
            icon={X}
            label="Remove this from the blend"
            disabled={blend.length === 1}
            onClick={() => onChange(blend.toSpliced(nth, 1))}
          />
        </div>
      ))}
      <div className="additions">
        <Button
          tone="quiet"
          icon={Plus}
          disabled={blend.length >= MAX_KEYS}
          onClick={() => onChange([...blend, { by: "discount", order: "desc" }])}
        >
          Add to the blend
        </Button>
      </div>
    </div>
  );
}
