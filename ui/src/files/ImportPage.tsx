import { FileUp } from "lucide-react";
import { useState } from "react";
import { CategoryLink } from "../categories/CategoryLink";
import { Content, Page } from "../kit/Page";
import { useQueryParams } from "../lib/url";
import { Review } from "./Review";
import "./files.css";

export function ImportPage() {
  const [{ category }] = useQueryParams<{ category: string }>();
  const [file, setFile] = useState<File>();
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
              Your shop's export or a plain sheet, as CSV, TSV, Excel or an XML feed. You will see
              what changes before anything is saved.
            </p>
            <input type="file" onChange={(event) => setFile(event.target.files?.[0])} />
          </label>
        )}
      </Content>
    </Page>
  );
}
