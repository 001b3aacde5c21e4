import { Input } from "../kit/fields";

export function NewPassword() {
  return (
    <Input
      label="Password"
      hint="At least 8 characters."
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={8}
      required
    />
  );
}
