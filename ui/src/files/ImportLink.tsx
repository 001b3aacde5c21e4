import { Link } from "wouter";
import { useSession } from "../session/session";

/** Links to the import page from an empty state. */
export function ImportLink() {
  if (!useSession().canEditShop) return null;
  return (
    <Link className="button plain" href="/import">
      Import a file
    </Link>
  );
}
