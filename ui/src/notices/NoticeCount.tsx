import { formatNumber } from "../lib/text";
import { useNotices } from "./queries";
import "./notices.css";

export function NoticeCount() {
  const { length } = useNotices();
  if (length === 0) return null;
  return (
    <b className="notice-count">
      {formatNumber(length)}
      <i className="visually-hidden">{length === 1 ? " notice" : " notices"}</i>
    </b>
  );
}
