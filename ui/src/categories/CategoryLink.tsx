import { Link } from "wouter";
import { categoryPath } from "../lib/address";
import { useCategory } from "./queries";

export function CategoryLink({ id }: { id: string }) {
  return <Link href={categoryPath(id)}>{useCategory(id).data?.name ?? id}</Link>;
}
