import { Input } from "../kit/fields";

export function NewPassword({ label = "Password", required = true }) {
  return (
    <Input
      label={label}
      hint="At least 8 characters."
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={8}
      required={required}
    />
  );
}
