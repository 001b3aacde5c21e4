import { Input, Select } from "../kit/fields";
import type { FileSource, OptionsProps } from "./upload";

export const FIELDS: Record<string, string> = {
  id: "SKU",
  name: "Name",
  category: "Category",
  position: "Position",
  price: "Price",
  sale_price: "Sale price",
  compare_at_price: "Compare-at price",
  currency: "Currency",
  image: "Image",
  url: "Page",
  stock: "Stock",
  published: "Published",
  brand: "Brand",
  tags: "Tags",
  launched_at: "Launch date",
  external_id: "Shop's ID",
  sku: "Variant SKU",
  parent: "Variant of",
  option: "Option",
};

const ATTRIBUTE = "attributes.";

/** An attribute is named by its column. An `=` would end the name early. */
const attributeOf = (header: string) =>
  ATTRIBUTE + header.toLowerCase().replaceAll("=", " ").trim();

export function ColumnMapping({
  source,
  options,
  onChange,
}: OptionsProps & { source: FileSource }) {
  const { columns = {} } = options;
  const choices = Object.fromEntries(source.headers.map((header) => [header, header]));

  /** A box for each of these headers, and an empty one if there are none or there may be more. */
  function boxes(label: string, headers: string[], hasMore: boolean, set: (all: string[]) => void) {
    const shown = hasMore || headers.length === 0 ? [...headers, ""] : headers;
    return shown.map((header, nth) => (
      <Select
        key={`${label} ${nth}`}
        label={nth === 0 ? label : `${label} ${nth + 1}`}
        blank="None"
        options={choices}
        value={header}
        onChange={({ target }) =>
          set(
            [...new Set(shown.map((one, at) => (at === nth ? target.value : one)))].filter(Boolean),
          )
        }
      />
    ));
  }

  const detected = (field: string) =>
    field === "option" ? source.options : [source.columns[field] ?? []].flat();
  const isAttribute = ([field]: [string, string[]]) => field.startsWith(ATTRIBUTE);
  const attributes = Object.entries(columns)
    .filter(isAttribute)
    .flatMap(([, headers]) => headers);
  function setAttributes(headers: string[]) {
    const others = Object.entries(columns).filter((entry) => !isAttribute(entry));
    const named = headers.map((header): [string, string[]] => [attributeOf(header), [header]]);
    onChange({ columns: Object.fromEntries([...others, ...named]) });
  }

  return (
    <section className="compact">
      <h3>Columns</h3>
      {Object.entries(FIELDS).flatMap(([field, label]) =>
        boxes(label, columns[field] ?? detected(field), field === "option", (headers) =>
          onChange({ columns: { ...columns, [field]: headers } }),
        ),
      )}
      {boxes("Attribute", attributes, true, setAttributes)}
      <Input
        label="Between categories"
        value={options.category_separator ?? ""}
        onChange={({ target }) => onChange({ category_separator: target.value || undefined })}
      />
    </section>
  );
}
