import type { ComponentProps } from "react";
import type { Schemas } from "../../api/types";
import { Picture } from "../../kit/Picture";

interface Props extends ComponentProps<"input"> {
  product: Schemas["Card"];
}

export function ProductChoice({ product, ...input }: Props) {
  return (
    <label>
      <input value={product.id} {...input} />
      <Picture url={product.image_url} />
      <div className="grow">
        <span className="clip">{product.name}</span>
        <small className="clip">{product.id}</small>
      </div>
    </label>
  );
}
