import { FormDialog } from "../../kit/Form";
import type { Command } from "../../kit/Menu";
import { Picture } from "../../kit/Picture";
import { pluralize } from "../../lib/text";
import type { Item } from "../../shelf/source";

interface Props {
  command: Command;
  filteredOut: Item[];
  onClose: () => void;
}

/** Asks for confirmation before a command acts on products that a filter hides. */
export function FilteredOutDialog({ command, filteredOut, onClose }: Props) {
  return (
    <FormDialog
      title={`${pluralize(filteredOut.length, "selected product")} ${filteredOut.length > 1 ? "are" : "is"} out of sight`}
      action={command.label}
      onSubmit={command.run}
      onClose={onClose}
    >
      <p className="muted">
        Your selection includes these, which the search or the filter does not show.
      </p>
      <ul className="few">
        {filteredOut.map(({ id, name, image_url }) => (
          <li key={id} className="row listed">
            <Picture url={image_url} />
            <span className="grow clip">{name}</span>
            <small className="clip">{id}</small>
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}
