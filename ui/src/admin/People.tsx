import { KeyRound, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { navigate } from "../lib/history";
import { api, byId, call } from "../api/client";
import type { User } from "../api/types";
import { useInfiniteList } from "../api/useInfiniteList";
import { IconButton } from "../kit/Button";
import { Input } from "../kit/fields";
import { FormDialog, type GetField } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useDialog } from "../kit/useDialog";
import { useFormEdits } from "../kit/useFormEdits";
import { STAYS_SIGNED_IN } from "../session/ChangePassword";
import { NewPassword } from "../session/NewPassword";
import { useSession, useSignInMethods } from "../session/session";
import { Credentials } from "./Credentials";
import { PEOPLE_ROLES, useRightsFields } from "./RightsFields";

export function People() {
  const [dialog, open] = useDialog();
  const people = useInfiniteList(["users"], (cursor) =>
    call(api.GET("/v1/users", { params: { query: { cursor } } })),
  );
  return (
    <>
      <Credentials
        title="People"
        about="They sign in to this back office."
        list={people}
        addLabel="Add a person"
        onAdd={() => open((close) => <AddUserDialog onClose={close} />)}
        detail={["Signs in with", describeSignInMethods]}
        actions={(user) => (
          <>
            <IconButton
              icon={Pencil}
              label={`Edit ${user.name}`}
              onClick={() => open((close) => <EditUserDialog user={user} onClose={close} />)}
            />
            <IconButton
              icon={KeyRound}
              label={`Set the password of ${user.name}`}
              onClick={() => open((close) => <PasswordDialog user={user} onClose={close} />)}
            />
            <IconButton
              icon={Trash2}
              label={`Remove ${user.name}`}
              onClick={() => open((close) => <RemoveDialog user={user} onClose={close} />)}
            />
          </>
        )}
      />
      {dialog}
    </>
  );
}

function describeSignInMethods({ email, has_password, bound }: User) {
  const signOn = email && (bound ? email : `${email} (not used yet)`);
  return [has_password && "Password", signOn].filter(Boolean).join(" or ") || "No way in";
}

function AddUserDialog({ onClose }: { onClose: () => void }) {
  const hasSignOn = Boolean(useSignInMethods().data?.single_sign_on);
  const [email, setEmail] = useState("");
  const { fields, rights } = useRightsFields(
    { role: "merchandiser", categories: null },
    PEOPLE_ROLES,
  );
  async function add(getField: GetField) {
    const name = getField("name");
    const body = { name, ...rights, email: email || null, password: getField("password") || null };
    await call(api.POST("/v1/users", { body }));
    announce(`Added ${name}`);
  }
  return (
    <FormDialog title="Add a person" action="Add" onSubmit={add} onClose={onClose}>
      <Input label="Name" name="name" maxLength={100} required />
      {fields}
      {hasSignOn && (
        <Input
          label="Email"
          hint="Lets them in by single sign-on. They then need no password."
          type="email"
          value={email}
          onChange={({ target }) => setEmail(target.value)}
        />
      )}
      <NewPassword required={!email} />
    </FormDialog>
  );
}

interface Props {
  user: User;
  onClose: () => void;
}

function EditUserDialog({ user, onClose }: Props) {
  const { id, name, email, bound } = user;
  const isSelf = useSession().id === id;
  const hasSignOn = Boolean(useSignInMethods().data?.single_sign_on);
  const { text, changed } = useFormEdits({ email: email ?? "" });
  const rights = useRightsFields(
    user,
    PEOPLE_ROLES,
    isSelf ? "Only another admin can give you this role back." : "A change applies at once.",
  );
  async function save() {
    const body = { ...rights.changed, email: changed.email === "" ? null : changed.email };
    await call(api.PATCH("/v1/users/{id}", { ...byId(id), body }));
    announce(`Saved ${name}`);
    if (isSelf && rights.changed.role) navigate("/");
  }
  return (
    <FormDialog title={`Edit ${name}`} action="Save" onSubmit={save} onClose={onClose}>
      {rights.fields}
      {(hasSignOn || email) && (
        <Input
          label="Email"
          hint={
            bound
              ? "Changing it signs them out, and lets another account in by single sign-on."
              : "Lets them in by single sign-on."
          }
          type="email"
          {...text("email")}
        />
      )}
    </FormDialog>
  );
}

function PasswordDialog({ user: { id, name }, onClose }: Props) {
  const isSelf = useSession().id === id;
  async function save(getField: GetField) {
    const body = { password: getField("password") };
    await call(api.PUT("/v1/users/{id}/password", { ...byId(id), body }));
    announce(`Set the password of ${name}`);
  }
  return (
    <FormDialog title={`New password for ${name}`} action="Save" onSubmit={save} onClose={onClose}>
      <p className="muted">{isSelf ? STAYS_SIGNED_IN : "This signs them out everywhere."}</p>
      <NewPassword />
    </FormDialog>
  );
}

function RemoveDialog({ user: { id, name }, onClose }: Props) {
  async function remove() {
    await call(api.DELETE("/v1/users/{id}", byId(id)));
    announce(`Removed ${name}`);
  }
  return (
    <FormDialog
      title={`Remove ${name}?`}
      action="Remove"
      danger
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        They are signed out at once. History keeps their name. A campaign that they have scheduled
        or approved will not start until someone schedules it again.
      </p>
    </FormDialog>
  );
}
