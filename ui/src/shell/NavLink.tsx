import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";

interface Props {
  href: string;
  /** Whether the link is also marked as current on the pages below its path. */
  nested?: boolean;
  title?: string;
  children: ReactNode;
}

export function NavLink({ href, nested, ...rest }: Props) {
  const [path] = useLocation();
  const own = decodeURI(href);
  const isCurrent = path === own || (nested && path.startsWith(`${own}/`));
  return <Link href={href} aria-current={isCurrent ? "page" : undefined} {...rest} />;
}
