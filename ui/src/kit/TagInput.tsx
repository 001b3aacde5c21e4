import { X } from "lucide-react";
import { useRef, type ComponentProps, type Key } from "react";
import { Button as AriaButton, Tag, TagGroup, TagList } from "react-aria-components";
import { Button } from "./Button";

interface Props extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  /** Names the list of tags for screen readers. */
  listLabel: string;
  /** The label of the button that does what Enter does. */
  addLabel: string;
  /** The last is the one being typed, which may be blank. It counts without Enter. */
  values: string[];
  onValues: (values: string[]) => void;
}

/** Edits a list of texts, each of which may contain any character. */
export function TagInput({ listLabel, addLabel, values, onValues, ...rest }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [tags, text] = [[...new Set(values.slice(0, -1))], values.at(-1) ?? ""];

  function add() {
    if (text.trim()) onValues([...new Set([...tags, text.trim()]), ""]);
    input.current?.focus();
  }

  function remove(keys: Set<Key>) {
    onValues([...tags.filter((tag) => !keys.has(tag)), text]);
    if (keys.size === tags.length) input.current?.focus();
  }

  return (
    <>
      {tags.length > 0 && (
        <TagGroup aria-label={listLabel} onRemove={remove} className="tags">
          <TagList>
            {tags.map((tag) => (
              <Tag key={tag} id={tag} textValue={tag} className="chip">
                <span className="clip">{tag}</span>
                <AriaButton slot="remove">
                  <X />
                </AriaButton>
              </Tag>
            ))}
          </TagList>
        </TagGroup>
      )}
      <input
        ref={input}
        autoComplete="off"
        value={text}
        onChange={({ target }) => onValues([...tags, target.value])}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          add();
        }}
        {...rest}
      />
      {text.trim() && (
        <Button tone="quiet" onClick={add}>
          {addLabel}
        </Button>
      )}
    </>
  );
}
