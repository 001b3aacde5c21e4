import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import { Input } from "../kit/fields";
import { Form, type Entered } from "../kit/Form";
import { Door } from "./Door";
import { beginSession } from "./session";

async function signIn(entered: Entered) {
  const body = { name: entered("name"), password: entered("password") };
  beginSession(await call(api.POST("/v1/session", { body })));
}

export function SignIn({ hasEnded }: { hasEnded: boolean }) {
  const setup = useQuery({ queryKey: ["setup"], queryFn: () => call(api.GET("/v1/setup")) });
  return (
    <Door title="Sign in to Endcap">
      <Form action="Sign in" onSubmit={signIn}>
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
    </Door>
  );
}
