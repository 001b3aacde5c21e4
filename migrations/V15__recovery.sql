-- An undo of several changes lists, in its request, the versions that it takes back or puts back.
CREATE INDEX changes_reversing ON changes (category, version) WHERE undoes IS NOT NULL AND request ~ '"op":"reverse"';
CREATE VIEW listed_reversals AS
SELECT category, version, (flip ->> 0)::bigint AS original, (flip ->> 1)::boolean AS stands
FROM changes, jsonb_path_query(request::jsonb, '$[*].stands[*]') flip
WHERE undoes IS NOT NULL AND request ~ '"op":"reverse"';

CREATE INDEX changes_mass_removal ON changes (at) WHERE source = 'rule' AND request ~ '"op":"mass_removal"';

-- Every new column is null in the rows before it, so no row is rewritten and every hash holds.
ALTER TABLE catalog_changes
    -- As in `changes`, for an undo of several. It lists revisions.
    ADD request      text,
    -- How many of its lines did each thing, for searching. They follow from the lines, and are not hashed.
    ADD unpublished  integer,
    ADD sold_out     integer,
    ADD repriced     integer;

-- What was done to recipes and plans, and by whom.
CREATE TABLE edit_history (
    number      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at          timestamptz NOT NULL,
    actor       text NOT NULL,
    actor_kind  text,
    actor_id    uuid,
    kind        text NOT NULL,
    id          text COLLATE "C" NOT NULL,
    action      text NOT NULL,
    -- As the API shows a recipe or a plan.
    before      jsonb,
    after       jsonb
);
CREATE INDEX edit_history_subject ON edit_history (kind, id, number);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON edit_history
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

-- When the work first failed.
ALTER TABLE job_failures ADD since timestamptz NOT NULL DEFAULT now();

-- Notices follow from the present state, and are not stored. One that arises again has a later `since`.
CREATE TABLE dismissed_notices (
    id     text PRIMARY KEY,
    since  timestamptz NOT NULL
);

-- The notices that ENDCAP_ALERT_URL has been told of, or is to be.
CREATE TABLE alerts (
    id       text PRIMARY KEY,
    text     text NOT NULL,
    -- Null once it is sent.
    due_at   timestamptz,
    -- When its notice went. The row stays for a while, so that a cause that flickers is told once.
    gone_at  timestamptz
);

-- The ids of the database and the table that had this row at its last delivery. A dump is restored into others.
ALTER TABLE outbox ADD home text;
