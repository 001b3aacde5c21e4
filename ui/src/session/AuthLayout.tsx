import type { ReactNode } from "react";
import "./auth.css";

/** The frame of the pages that come before signing in. */
export function AuthLayout({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="auth-layout">
      <title>{title}</title>
      <img src="/icon.svg" alt="" width={44} height={44} />
      <h1>{title}</h1>
      <div className="auth-card">{children}</div>
    </main>
  );
}
