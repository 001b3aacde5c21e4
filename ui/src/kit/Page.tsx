import type { ReactNode } from "react";

interface Props {
  title: string;
  /** A breadcrumb above the title. */
  above?: ReactNode;
  /** Goes beside the title. */
  note?: ReactNode;
  actions?: ReactNode;
  tabs?: ReactNode;
  children: ReactNode;
}

export function Page({ title, above, note, actions, tabs, children }: Props) {
  return (
    <>
      <title>{`${title} · Endcap`}</title>
      <header className="page-head">
        {above && <small className="page-above">{above}</small>}
        <h1 title={title}>{title}</h1>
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
