import type { ReactNode } from "react";

interface Props {
  title: string;
  /** Goes beside the title. */
  note?: ReactNode;
  actions?: ReactNode;
  tabs?: ReactNode;
  children: ReactNode;
}

export function Page({ title, note, actions, tabs, children }: Props) {
  return (
    <>
      <title>{`${title} · Endcap`}</title>
      <header className="page-head">
        <h1>{title}</h1>
        <span className="page-note">{note}</span>
        {actions}
        {tabs}
      </header>
      {children}
    </>
  );
}

/** The part of a page that scrolls. */
export function Content({ children }: { children: ReactNode }) {
  return (
    <div className="content" tabIndex={0}>
      <div>{children}</div>
    </div>
  );
}
