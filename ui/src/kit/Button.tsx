import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon?: LucideIcon;
  tone?: "plain" | "primary" | "quiet" | "danger";
}

export function Button({ icon: Icon, tone = "plain", children, ...rest }: Props) {
  return (
    <button type="button" className={`button ${tone}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { label: string }) {
  return <Button className="button quiet square" aria-label={label} title={label} {...rest} />;
}
