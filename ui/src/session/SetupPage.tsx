import { Link } from "wouter";
import { navigate } from "../lib/history";
import { api, call } from "../api/client";
import { Input } from "../kit/fields";
import { Form, type GetField } from "../kit/Form";
import { AuthLayout } from "./AuthLayout";
import { NewPassword } from "./NewPassword";
import { beginSession, useSignInMethods } from "./session";

async function setUp(getField: GetField) {
  const secret = location.hash.slice(1);
  const body = { secret, name: getField("name"), password: getField("password") };
  beginSession(await call(api.POST("/v1/setup", { body })));
  navigate("/", { replace: true });
}

export function SetupPage() {
  if (useSignInMethods().data?.needed === false) {
    return (
      <AuthLayout title="This link has been used">
        <p>This shop has its first admin, who can add you.</p>
        <Link className="button primary" href="/">
          Sign in
        </Link>
      </AuthLayout>
    );
  }
  return (
    <AuthLayout title="Welcome to Endcap">
      <Form action="Create admin" errorContext="password" onSubmit={setUp}>
        <p className="muted">Create the first admin. You can add colleagues once you are in.</p>
        <Input
          label="Name"
          hint="History shows this name beside your changes."
          name="name"
          autoComplete="username"
          autoFocus
          required
        />
        <NewPassword />
      </Form>
    </AuthLayout>
  );
}
