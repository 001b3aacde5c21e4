ALTER TABLE users
    -- Null for a person who has only single sign-on.
    ALTER password DROP NOT NULL,
    -- In lower case.
    ADD email    text UNIQUE,
    -- Who the person is to a provider, from their first single sign-on.
    ADD issuer   text,
    ADD subject  text,
    ADD UNIQUE (issuer, subject);

-- The `state` of each single sign-on that got someone in, so that it gets nobody else in.
CREATE TABLE spent_sign_ons (
    hash        bytea PRIMARY KEY,
    expires_at  timestamptz NOT NULL
);

-- What was done to people and tokens, and by whom. It holds no secret.
CREATE TABLE access_history (
    number         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at             timestamptz NOT NULL,
    actor          text NOT NULL,
    actor_kind     text NOT NULL,
    actor_id       uuid,
    action         text NOT NULL,
    -- The person or token, as the action left it.
    kind           text NOT NULL,
    id             uuid NOT NULL,
    name           text NOT NULL,
    role           text NOT NULL,
    email          text,
    previous_role  text
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON access_history
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();

-- Nobody knows who made these.
INSERT INTO access_history (at, actor, actor_kind, action, kind, id, name, role)
SELECT now(), 'system:upgrade', 'system', 'carry_over', kind, id, name, role
FROM (SELECT 'person' AS kind, id, name, role FROM users UNION ALL SELECT 'token', id, name, role FROM tokens) found
ORDER BY id;

-- History finds an actor in any case.
DROP INDEX changes_actor;
CREATE INDEX changes_actor ON changes (lower(actor), at, category);
