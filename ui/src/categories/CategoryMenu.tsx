import { Clock, FileDown, FileSpreadsheet, FileUp, Send, Settings2, Trash2 } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import type { Category } from "../api/types";
import { Button } from "../kit/Button";
import { download } from "../kit/Download";
import { TimeInput } from "../kit/fields";
import { FormDialog } from "../kit/Form";
import { Menu, type Command } from "../kit/Menu";
import { useDialog } from "../kit/useDialog";
import { buildUrl, categoryPath } from "../lib/url";
import { fromInputInclusive, toInput } from "../lib/time";
import { ruleCommands } from "../recipes/commands";
import { useSession } from "../session/session";
import { PushDialog, StopDialog } from "../shopify/PushDialog";
import { SettingsDialog } from "./CategoryDialog";
import { DeleteDialog } from "./DeleteDialog";

export function CategoryMenu({ category }: { category: Category }) {
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const { id, name, push, collection } = category;

  const exporting = (format: string, order?: string) => () =>
    void download(buildUrl(`/v1${categoryPath(id, "export")}`, { format, order }));
  const reading: Command[] = [
    { label: "Export as CSV", icon: FileDown, run: exporting("csv") },
    { label: "Export for Excel", icon: FileSpreadsheet, run: exporting("xlsx") },
    { label: "Export as shoppers see it", icon: FileDown, run: exporting("csv", "served") },
  ];
  const Switch = push ? StopDialog : PushDialog;
  const sending: Command = {
    label: push ? "Stop sending to the shop…" : "Send to the shop…",
    icon: Send,
    run: () => open((close) => <Switch {...{ id, name }} onClose={close} />),
  };
  const deleting: Command = {
    label: "Delete…",
    icon: Trash2,
    run: () => open((close) => <DeleteDialog category={category} onClose={close} />),
  };
  const editing: Command[] = [
    {
      label: "Settings…",
      icon: Settings2,
      run: () => open((close) => <SettingsDialog id={id} onClose={close} />),
    },
    ...ruleCommands(category, open),
    {
      label: "Import into this category…",
      icon: FileUp,
      run: () => navigate(buildUrl("/import", { category: id })),
    },
    ...reading,
    collection ? sending : deleting,
  ];

  return (
    <>
      <Button
        tone="quiet"
        icon={Clock}
        onClick={() => open((close) => <PastDialog category={category} onClose={close} />)}
      >
        As it was…
      </Button>
      <Menu label="More for this category" commands={canEdit ? editing : reading} />
      {dialog}
    </>
  );
}

interface DialogProps {
  category: Category;
  onClose: () => void;
}

function PastDialog({ category: { id, name }, onClose }: DialogProps) {
  return (
    <FormDialog
      title={`${name} as it was`}
      action="Show"
      onSubmit={(getField) =>
        navigate(buildUrl(categoryPath(id), { at: fromInputInclusive(getField("at")) }))
      }
      onClose={onClose}
    >
      <TimeInput
        label="Time"
        name="at"
        step={1}
        defaultValue={toInput(new Date().toISOString(), "second")}
        required
      />
    </FormDialog>
  );
}
