import { KeyRound, Trash2 } from "lucide-react";
import { api, byId, call } from "../api/client";
import type { Credential, Role } from "../api/types";
import { useList } from "../api/useList";
import { IconButton } from "../kit/Button";
import { Input, Select } from "../kit/fields";
import { FormDialog, type Entered } from "../kit/Form";
import { announce } from "../kit/Notices";
import { useDialog } from "../kit/useDialog";
import { NewPassword } from "../session/NewPassword";
import { Credentials, PEOPLE_ROLES } from "./Credentials";

export function People() {
  const [dialog, open] = useDialog();
  const people = useList(["users"], (cursor) =>
    call(api.GET("/v1/users", { params: { query: { cursor } } })),
  );
  return (
    <>
      <Credentials
        title="People"
        about="They sign in to this back office."
        list={people}
        addLabel="Add a person"
        onAdd={() => open((close) => <AddDialog onClose={close} />)}
        actions={(user) => (
          <>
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

function AddDialog({ onClose }: { onClose: () => void }) {
  async function add(entered: Entered) {
    const role = entered("role") as Role;
    const body = { name: entered("name"), password: entered("password"), role };
    await call(api.POST("/v1/users", { body }));
    announce(`Added ${body.name}`);
  }
  return (
    <FormDialog title="Add a person" action="Add" onSubmit={add} onClose={onClose}>
      <Input label="Name" name="name" maxLength={100} required />
      <Select label="Role" name="role" options={PEOPLE_ROLES} />
      <NewPassword />
    </FormDialog>
  );
}

interface Props {
  user: Credential;
  onClose: () => void;
}

function PasswordDialog({ user: { id, name }, onClose }: Props) {
  async function save(entered: Entered) {
    const body = { password: entered("password") };
    await call(api.PUT("/v1/users/{id}/password", { ...byId(id), body }));
    announce(`Set the password of ${name}`);
  }
  return (
    <FormDialog title={`New password for ${name}`} action="Save" onSubmit={save} onClose={onClose}>
      <p className="muted">This signs them out everywhere.</p>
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
      <p>They are signed out at once. History keeps their name.</p>
    </FormDialog>
  );
}
