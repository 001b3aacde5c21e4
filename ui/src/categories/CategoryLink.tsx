import { Link } from "wouter";
import { categoryPath } from "../lib/url";
import { useCategoryLabels } from "./queries";

export function CategoryLink({ id }: { id: string }) {
  return <Link href={categoryPath(id)}>{useCategoryLabels()(id)}</Link>;
}
