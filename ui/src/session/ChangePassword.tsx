import { api, call } from "../api/client";
import { Input } from "../kit/fields";
import { FormDialog, type GetField } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { NewPassword } from "./NewPassword";

export const STAYS_SIGNED_IN = "You stay signed in here, and are signed out everywhere else.";

async function change(getField: GetField) {
  const body = { current: getField("current"), new: getField("password") };
  await call(api.PUT("/v1/session/password", { body }));
  announce("Changed your password, and signed you out everywhere else");
}

export function ChangePassword({ onClose }: { onClose: () => void }) {
  return (
    <FormDialog
      title="Change your password"
      action="Change"
      errorContext="password"
      onSubmit={change}
      onClose={onClose}
    >
      <p className="muted">{STAYS_SIGNED_IN}</p>
      <Input
        label="Current password"
        name="current"
        type="password"
        autoComplete="current-password"
        required
      />
      <NewPassword label="New password" />
    </FormDialog>
  );
}
