import { Cog, KeyRound, SquareTerminal } from "lucide-react";
import { Link } from "wouter";
import type { HistoryItem } from "../api/types";
import { Badge } from "../kit/Badge";
import { isSystemActor, actorLabel } from "../lib/actors";
import { buildUrl } from "../lib/url";

type ActorFields = Pick<HistoryItem, "actor" | "actor_kind" | "actor_id">;

/** Tells apart actors with the same name. An ID starts with a time, so its end is used. */
export const tagOf = (id: string) => id.slice(-6);

/** Names an actor. A token gets its tag, so that it is not mistaken for a person or token. */
export const actorName = ({ actor, actor_kind, actor_id }: ActorFields) =>
  actor_kind === "token"
    ? `${actor} (token${actor_id ? ` ${tagOf(actor_id)}` : ""})`
    : actorLabel(actor);

/** Shows an actor. A person or a token links to the history filtered by its ID. */
export function Actor({ of: { actor, actor_kind, actor_id } }: { of: ActorFields }) {
  const name = <strong>{actorLabel(actor)}</strong>;
  return (
    <span className="actor">
      {actor_id ? <Link href={buildUrl("/history", { actor, id: actor_id })}>{name}</Link> : name}
      {actor_kind === "token" && <Badge icon={KeyRound}>Token {actor_id && tagOf(actor_id)}</Badge>}
      {actor_kind === "command" && <Badge icon={SquareTerminal}>Command</Badge>}
      {isSystemActor(actor) && <Badge icon={Cog}>Automatic</Badge>}
      {!actor_kind && !/^(cli|system):/.test(actor) && <Badge>Person or token</Badge>}
    </span>
  );
}
