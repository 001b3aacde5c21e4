import { Link } from "wouter";
import { categoryPath } from "../lib/url";
import { OTHER_CATEGORY, useCategoryLabels } from "./queries";

export function CategoryLink({ id }: { id: string }) {
  const label = useCategoryLabels()(id);
  return id === OTHER_CATEGORY ? label : <Link href={categoryPath(id)}>{label}</Link>;
}
