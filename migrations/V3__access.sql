-- Tokens, session cookies and set-up links are stored only as SHA-256 hashes.

CREATE TABLE tokens (
    id          uuid PRIMARY KEY,
    name        text NOT NULL,
    role        text NOT NULL,
    hash        bytea NOT NULL UNIQUE,
    created_at  timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE users (
    id          uuid PRIMARY KEY,
    name        text NOT NULL,
    role        text NOT NULL,
    -- Argon2id, as a PHC string.
    password    text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX users_name ON users (lower(name));

CREATE TABLE sessions (
    hash        bytea PRIMARY KEY,
    "user"      uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    expires_at  timestamptz NOT NULL
);

CREATE TABLE setup_links (
    hash        bytea PRIMARY KEY,
    expires_at  timestamptz NOT NULL
);

CREATE TABLE sign_in_attempts (
    name   text PRIMARY KEY,
    count  integer NOT NULL,
    since  timestamptz NOT NULL
);

CREATE TABLE idempotency_keys (
    caller      uuid NOT NULL,
    key         text NOT NULL,
    request     bytea NOT NULL,
    answer      text NOT NULL,
    expires_at  timestamptz NOT NULL,
    PRIMARY KEY (caller, key)
);
CREATE INDEX idempotency_keys_expiry ON idempotency_keys (expires_at);

-- Signs the storefront's page cursors.
CREATE TABLE cursor_key AS
    SELECT sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())) AS key;
