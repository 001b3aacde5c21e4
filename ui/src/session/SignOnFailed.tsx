import { Link } from "wouter";
import { useQueryParams } from "../lib/url";
import { AuthLayout } from "./AuthLayout";

/** The URL carries only an error code, so a crafted link cannot put text on this page. */
const CAUSES = new Map(
  Object.entries({
    not_configured: "This shop has no single sign-on. Sign in with your password.",
    provider_unreachable:
      "Your identity provider cannot be reached. Try again in a moment, or sign in with a password if you have one.",
    provider_fault:
      "Your identity provider gave an answer that Endcap cannot use. Tell an admin: Endcap's log has the cause.",
    declined: "The sign-in was cancelled, or your identity provider did not allow it.",
    stale:
      "This sign-in was used already, took too long, or was started in another browser or tab. Start again.",
    unverified:
      "Your identity provider has not verified your email address. If you cannot do that there, ask an admin: Endcap's manual has the setting for each provider.",
    unknown_person:
      "Nobody here has your email address. Ask an admin to add you, or use another account.",
    other_account:
      "Your email address belongs to someone here who signs in with another account. Use that one, or ask an admin.",
    unavailable: "Endcap's database is busy or cannot be reached. Try again in a moment.",
  }),
);

export function SignOnFailed() {
  const [{ cause = "" }] = useQueryParams<{ cause: string }>();
  return (
    <AuthLayout title="Single sign-on did not work">
      <p className="callout danger" role="alert">
        {CAUSES.get(cause) ?? CAUSES.get("stale")}
      </p>
      <Link className="button primary" href="/">
        Back to sign-in
      </Link>
    </AuthLayout>
  );
}
