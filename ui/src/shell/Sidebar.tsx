import { LockKeyhole, LogOut } from "lucide-react";
import { Link } from "wouter";
import { explain } from "../api/explain";
import { CategoryTree } from "../categories/CategoryTree";
import { IconButton } from "../kit/Button";
import { warn } from "../kit/Toasts";
import { useDialog } from "../kit/useDialog";
import { capitalize } from "../lib/text";
import { NoticeCount } from "../notices/NoticeCount";
import { ChangePassword } from "../session/ChangePassword";
import { signOut, useSession } from "../session/session";
import { NavLink } from "./NavLink";
import { GROUPS, useSections } from "./sections";

/** On a phone it is a menu that covers the page, until one of its links is followed. */
export function Sidebar({ onLeave }: { onLeave: () => void }) {
  const { name, role, has_password } = useSession();
  const [dialog, open] = useDialog();
  return (
    <aside
      className="sidebar"
      onClick={({ target }) => (target as Element).closest("a") && onLeave()}
    >
      <Brand />
      <SectionLinks />
      <CategoryTree />
      <div className="section-groups">
        {GROUPS.map((group) => (
          <SectionLinks key={group} group={group} />
        ))}
      </div>
      <div className="account">
        <div className="grow">
          <strong className="clip">{name}</strong>
          <small>{capitalize(role)}</small>
        </div>
        {has_password && (
          <IconButton
            icon={LockKeyhole}
            label="Change your password"
            onClick={() => open((close) => <ChangePassword onClose={close} />)}
          />
        )}
        <IconButton
          icon={LogOut}
          label="Sign out"
          onClick={() => void signOut().catch((error) => warn(explain(error)))}
        />
      </div>
      {dialog}
    </aside>
  );
}

function SectionLinks({ group }: { group?: string }) {
  const sections = useSections().filter((one) => one.group === group && one.isListed !== false);
  if (sections.length === 0) return null;
  return (
    <nav className="sections" aria-label={group ?? "Main"}>
      {group && <small aria-hidden>{group}</small>}
      {sections.map(({ path, label, icon: Icon }) => (
        <NavLink key={path} href={path} title={label} nested>
          <Icon />
          <span>{label}</span>
          {path === "/" && <NoticeCount />}
        </NavLink>
      ))}
    </nav>
  );
}

export function Brand() {
  return (
    <Link href="/" className="brand" aria-label="Endcap">
      <img src="/icon.svg" alt="" width={24} height={24} />
      <span>Endcap</span>
    </Link>
  );
}
