import { ListPlus, WandSparkles } from "lucide-react";
import type { Category } from "../api/types";
import type { Command } from "../kit/Menu";
import type { OpenDialog } from "../kit/useDialog";
import { AttachDialog } from "./AttachDialog";
import { MembersDialog } from "./MembersDialog";

/** Returns the commands that set a category's rules. The shop decides a collection's members. */
export function ruleCommands({ id, collection }: Category, open: OpenDialog): Command[] {
  const recipe = {
    label: "Recipe…",
    icon: WandSparkles,
    run: () => open((close) => <AttachDialog id={id} onClose={close} />),
  };
  const members = {
    label: "Members by rule…",
    icon: ListPlus,
    run: () => open((close) => <MembersDialog id={id} onClose={close} />),
  };
  return collection ? [recipe] : [recipe, members];
}
