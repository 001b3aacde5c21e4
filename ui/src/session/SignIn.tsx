import { api, call } from "../api/client";
import { Input } from "../kit/fields";
import { Form, type GetField } from "../kit/Form";
import { buildUrl } from "../lib/url";
import { AuthLayout } from "./AuthLayout";
import { beginSession, useSignInMethods } from "./session";

async function signIn(getField: GetField) {
  const body = { name: getField("name"), password: getField("password") };
  beginSession(await call(api.POST("/v1/session", { body })));
}

export function SignIn({ hasEnded }: { hasEnded: boolean }) {
  const setup = useSignInMethods();
  const signOn = setup.data?.single_sign_on;
  return (
    <AuthLayout title="Sign in to Endcap">
      <Form action="Sign in" errorContext="password" onSubmit={signIn}>
        {hasEnded && (
          <p className="callout amber">Your session has ended. Sign in to go on where you were.</p>
        )}
        {setup.data?.needed && (
          <p className="callout amber">
            This shop has no admin yet. Open the link that <code>endcap serve</code> printed when it
            started.
          </p>
        )}
        <Input label="Name" name="name" autoComplete="username" autoFocus required />
        <Input
          label="Password"
          name="password"
          type="password"
          autoComplete="current-password"
          required
        />
      </Form>
      {signOn && (
        <a
          className="button plain"
          href={buildUrl(signOn, { page: location.pathname + location.search })}
        >
          Use single sign-on
        </a>
      )}
    </AuthLayout>
  );
}
