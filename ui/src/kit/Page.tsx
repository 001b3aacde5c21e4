/**
 * The general-purpose components and styles that pages are built from.
 *
 * A screen is a `Page` with scrolling `Content`. `states.tsx` renders a query's loading, error and
 * empty states. `useDialog` opens a `Dialog`, usually around a `Form` made of `fields.tsx`; the
 * form shows the error if submitting fails, and `unsavedWork.ts` asks before it is lost.
 * `Toasts` shows the messages passed to `announce` and
 * `warn`.
 *
 * `theme.css` has the design tokens, `controls.css` and `surfaces.css` style the components, and
 * `phone.css` adapts them to narrow screens.
 */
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
