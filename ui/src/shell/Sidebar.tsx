import { LogOut } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { explain } from "../api/explain";
import { useCategories } from "../categories/queries";
import { IconButton } from "../kit/Button";
import { SearchBox } from "../kit/fields";
import { warn } from "../kit/Notices";
import { Listed } from "../kit/states";
import { categoryPath } from "../lib/address";
import { capitalize, formatNumber } from "../lib/text";
import { signOut, useSession } from "../session/session";
import { NavLink } from "./NavLink";
import { useSections } from "./sections";

export function Sidebar() {
  const { name, role } = useSession();
  return (
    <aside className="sidebar">
      <Link href="/" className="brand" aria-label="Endcap">
        <img src="/icon.svg" alt="" width={24} height={24} />
        <span>Endcap</span>
      </Link>
      <nav aria-label="Main">
        {useSections().map(({ path, label, icon: Icon }) => (
          <NavLink key={path} href={path} title={label} nested>
            <Icon />
            <span>{label}</span>
          </NavLink>
        ))}
      </nav>
      <CategoryLinks />
      <div className="account">
        <div className="grow">
          <strong className="clip">{name}</strong>
          <small>{capitalize(role)}</small>
        </div>
        <IconButton
          icon={LogOut}
          label="Sign out"
          onClick={() => void signOut().catch((error) => warn(explain(error)))}
        />
      </div>
    </aside>
  );
}

function CategoryLinks() {
  const [text, setText] = useState("");
  const categories = useCategories(text);
  return (
    <nav className="category-links" aria-label="Categories">
      <SearchBox label="Go to a category" value={text} onText={setText} />
      <div>
        {categories.data && (
          <Listed list={categories} empty={text && <small>No category matches.</small>}>
            {(items) =>
              items.map(({ id, name, size }) => (
                <NavLink key={id} href={categoryPath(id)} nested>
                  <span className="grow clip">{name}</span>
                  <small className="number">{formatNumber(size)}</small>
                </NavLink>
              ))
            }
          </Listed>
        )}
      </div>
    </nav>
  );
}
