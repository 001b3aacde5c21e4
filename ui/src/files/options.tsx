import type { Schemas } from "../api/types";
import { Input, Select } from "../kit/fields";
import type { ImportOptions } from "./upload";

const FIELDS = {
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
  option: "Option",
  parent: "Variant of",
};

const TEXT_OPTIONS = {
  category_separator: "Between categories",
  image_base: "Images are under",
  encoding: "Encoding",
  separator: "Between cells",
  sheet: "Sheet",
};

interface Props {
  options: ImportOptions;
  onOptionsChange: (change: ImportOptions) => void;
}

interface ColumnMappingProps extends Props {
  fileSource: Schemas["FileSource"];
}

export function ColumnMapping({
  fileSource,
  options: { columns },
  onOptionsChange,
}: ColumnMappingProps) {
  const { headers, columns: detected } = fileSource;
  const choices = Object.fromEntries(headers.filter(Boolean).map((header) => [header, header]));
  return (
    <section className="compact">
      <h3>Columns</h3>
      {Object.entries(FIELDS).map(([field, label]) => (
        <Select
          key={field}
          label={label}
          blank="None"
          options={choices}
          value={columns?.[field] ?? detected[field] ?? ""}
          onChange={(event) =>
            onOptionsChange({ columns: { ...columns, [field]: event.target.value } })
          }
        />
      ))}
    </section>
  );
}

export function ParsingOptions({ onOptionsChange }: Pick<Props, "onOptionsChange">) {
  const bind = (name: string) => ({
    onChange: (event: { target: { value: string } }) =>
      onOptionsChange({ [name]: event.target.value || undefined }),
  });
  return (
    <details>
      <summary>If the file is read wrongly</summary>
      <section className="compact">
        <Select
          label="Decimal mark"
          blank="Detect"
          options={{ point: "Point: 12.50", comma: "Comma: 12,50" }}
          {...bind("decimal_mark")}
        />
        <Select
          label="Dates"
          blank="Detect"
          options={{ day: "Day first: 31/1", month: "Month first: 1/31" }}
          {...bind("date_order")}
        />
        {Object.entries(TEXT_OPTIONS).map(([name, label]) => (
          <Input key={name} label={label} {...bind(name)} />
        ))}
      </section>
    </details>
  );
}
