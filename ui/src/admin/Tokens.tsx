import { useMutation } from "@tanstack/react-query";
import { Check, Copy, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, byId, call } from "../api/client";
import type { Credential } from "../api/types";
import { useInfiniteList } from "../api/useInfiniteList";
import { tagOf } from "../audit/Actor";
import { Button, IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Input } from "../kit/fields";
import { Form, FormDialog, type GetField } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useDialog } from "../kit/useDialog";
import { formatDateTime } from "../lib/time";
import { Credentials } from "./Credentials";
import { TOKEN_ROLES, useRightsFields } from "./RightsFields";

export function Tokens() {
  const [dialog, open] = useDialog();
  const tokens = useInfiniteList(["tokens"], (cursor) =>
    call(api.GET("/v1/tokens", { params: { query: { cursor } } })),
  );
  return (
    <>
      <Credentials
        title="Tokens"
        about="Storefronts and other programs call the API with them."
        list={tokens}
        addLabel="New token"
        onAdd={() => open((close) => <CreateDialog onClose={close} />)}
        detail={["Tag in history", ({ id }) => <code>{tagOf(id)}</code>]}
        actions={(token) => (
          <>
            <IconButton
              icon={Pencil}
              label={`Edit ${token.name} (${tagOf(token.id)})`}
              onClick={() => open((close) => <EditDialog token={token} onClose={close} />)}
            />
            <IconButton
              icon={Trash2}
              label={`Revoke ${token.name} (${tagOf(token.id)})`}
              onClick={() => open((close) => <RevokeDialog token={token} onClose={close} />)}
            />
          </>
        )}
      />
      {dialog}
    </>
  );
}

function CreateDialog({ onClose }: { onClose: () => void }) {
  const [secret, setSecret] = useState<string>();
  // The secret is given only once, so nothing but Done closes the dialog from then on.
  const [isLocked, setLocked] = useState(false);
  const { fields, rights } = useRightsFields({ role: "storefront", categories: null }, TOKEN_ROLES);
  async function create(getField: GetField) {
    const body = { name: getField("name"), ...rights };
    setLocked(true);
    try {
      setSecret((await call(api.POST("/v1/tokens", { body }))).token);
    } catch (error) {
      setLocked(false);
      throw error;
    }
  }
  return (
    <Dialog title="New token" isLocked={isLocked} onClose={onClose}>
      {secret ? (
        <div className="form">
          <Input
            label="Token"
            hint="Copy it now. It cannot be shown again."
            className="secret"
            value={secret}
            onFocus={(event) => event.target.select()}
            autoFocus
            readOnly
          />
          <div className="form-actions">
            <CopyButton text={secret} />
            <Button tone="primary" onClick={onClose}>
              Done
            </Button>
          </div>
        </div>
      ) : (
        <Form action="Create" onSubmit={create}>
          <Input label="Name" name="name" hint="History shows it." maxLength={100} required />
          {fields}
        </Form>
      )}
    </Dialog>
  );
}

/** Browsers offer the clipboard only with TLS, or on the local machine. */
function CopyButton({ text }: { text: string }) {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(text) });
  if (!isSecureContext) return null;
  return (
    <Button icon={copy.isSuccess ? Check : Copy} onClick={() => copy.mutate()}>
      {copy.isSuccess ? "Copied" : copy.isError ? "Not copied" : "Copy"}
    </Button>
  );
}

interface Props {
  token: Credential;
  onClose: () => void;
}

function EditDialog({ token, onClose }: Props) {
  const { fields, changed } = useRightsFields(token, TOKEN_ROLES, "A change applies at once.");
  async function save() {
    await call(api.PATCH("/v1/tokens/{id}", { ...byId(token.id), body: changed }));
    announce(`Saved ${token.name} (${tagOf(token.id)})`);
  }
  return (
    <FormDialog title={`Edit ${token.name}`} action="Save" onSubmit={save} onClose={onClose}>
      {fields}
    </FormDialog>
  );
}

function RevokeDialog({ token: { id, name, role, created_at }, onClose }: Props) {
  async function revoke() {
    await call(api.DELETE("/v1/tokens/{id}", byId(id)));
    announce(`Revoked ${name} (${tagOf(id)})`);
  }
  return (
    <FormDialog
      title={`Revoke ${name}?`}
      action="Revoke"
      danger
      onSubmit={revoke}
      onClose={onClose}
    >
      <p>
        This is the {role} token <code>{tagOf(id)}</code>, made on {formatDateTime(created_at)}.
        Whatever uses it stops working within a second.
      </p>
    </FormDialog>
  );
}
