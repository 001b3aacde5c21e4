import { Clock, FileDown, FileSpreadsheet, FileUp, Send, Settings2, Trash2 } from "lucide-react";
import { navigate } from "../lib/history";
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
import type { ShelfSource } from "../shelf/source";
import { isInShopify } from "../shopify/labels";
import { PushDialog, StopDialog } from "../shopify/PushDialog";
import { SettingsDialog } from "./CategoryDialog";
import { DeleteCategoryDialog } from "./DeleteCategoryDialog";

interface Props {
  category: Category;
  /** The past time or version on screen, which is then the one to export. */
  past?: Pick<ShelfSource, "at" | "version">;
}

export function CategoryMenu({ category, past }: Props) {
  const { canEdit, canEditShop } = useSession();
  const [dialog, open] = useDialog();
  const { id, name, push, collection } = category;

  const exportAs = (format: string, order?: string) => () =>
    void download(buildUrl(`/v1${categoryPath(id, "export")}`, { format, order, ...past }));
  const readCommands: Command[] = [
    { label: "Export as CSV", icon: FileDown, run: exportAs("csv") },
    { label: "Export for Excel", icon: FileSpreadsheet, run: exportAs("xlsx") },
    { label: "Export as shoppers see it", icon: FileDown, run: exportAs("csv", "served") },
  ];
  const ToggleDialog = push ? StopDialog : PushDialog;
  const pushCommand: Command = {
    label: push ? "Stop sending to the shop…" : "Send to the shop…",
    icon: Send,
    run: () => open((close) => <ToggleDialog {...{ id, name }} onClose={close} />),
  };
  const deleteCommand: Command = {
    label: "Delete…",
    icon: Trash2,
    run: () => open((close) => <DeleteCategoryDialog category={category} onClose={close} />),
  };
  const editCommands: Command[] = [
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
    ...readCommands,
    ...(isInShopify(category) ? [pushCommand] : collection || !canEditShop ? [] : [deleteCommand]),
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
      <Menu label="More for this category" commands={canEdit ? editCommands : readCommands} />
      {dialog}
    </>
  );
}

interface PastDialogProps {
  category: Category;
  onClose: () => void;
}

function PastDialog({ category: { id, name }, onClose }: PastDialogProps) {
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
        hasSeconds
        defaultValue={toInput(new Date().toISOString(), "second")}
        required
      />
    </FormDialog>
  );
}
