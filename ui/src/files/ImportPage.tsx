/**
 * The import of products and categories from a file.
 *
 * `ImportPage` takes the file. `Review` uploads it as a dry run (`upload.ts`) and shows the
 * `Report` of what would change, again each time the user changes an `OptionControl` or the
 * `ColumnMapping`. An error comes with its `cures`, or with a `Suggestion` of columns. Confirming
 * uploads the file once more to apply it; the columns are `remembered`, and `Result` offers an undo.
 * The server does all the parsing.
 */
import { FileUp } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { CategoryLink } from "../categories/CategoryLink";
import { Content, Page } from "../kit/Page";
import { useQueryParams } from "../lib/url";
import { useSession } from "../session/session";
import { useHasShop } from "../shell/useHasShop";
import { Review } from "./Review";
import "./files.css";

export function ImportPage() {
  const [{ category }] = useQueryParams<{ category: string }>();
  const [file, setFile] = useState<File>();
  const hasShop = useHasShop();
  const { hasWholeShop } = useSession();
  const note = category && (
    <span>
      into <CategoryLink id={category} />
    </span>
  );

  return (
    <Page title="Import" note={note}>
      <Content>
        {file ? (
          <Review file={file} category={category} onLeave={() => setFile(undefined)} />
        ) : (
          <label className="drop-zone empty">
            <FileUp />
            <strong>Drop a file here, or choose one</strong>
            <p>
              Your shop's export or a plain sheet, as CSV, TSV, Excel or an XML feed. An export of
              orders counts as sales. You will see what changes before anything is saved.
            </p>
            <input type="file" onChange={(event) => setFile(event.target.files?.[0])} />
          </label>
        )}
        {!file && !category && !hasShop && hasWholeShop && (
          <p className="muted more">
            Or{" "}
            <Link className="link" href="/shop">
              connect your shop
            </Link>
            , and Endcap follows it by itself.
          </p>
        )}
      </Content>
    </Page>
  );
}
