import { Link } from "wouter";
import { useSession } from "../session/session";

/** The way on from an empty shop. */
export function ImportLink() {
  if (!useSession().canEdit) return null;
  return (
    <Link className="button plain" href="/import">
      Import a file
    </Link>
  );
}
