import { Package } from "lucide-react";
import { useState } from "react";

export function Picture({ url }: { url?: string | null }) {
  const [broken, setBroken] = useState<string>();
  return (
    <span className="picture">
      {url && url !== broken ? (
        <img src={url} alt="" loading="lazy" draggable={false} onError={() => setBroken(url)} />
      ) : (
        <Package />
      )}
    </span>
  );
}
