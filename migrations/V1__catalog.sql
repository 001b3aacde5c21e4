-- Ids compare as bytes, as they do in Redis. Nothing is ever deleted from these three tables, so
-- they need no foreign keys, and history can always name what it speaks of.

CREATE TABLE products (
    id          text COLLATE "C" PRIMARY KEY,
    name        text NOT NULL,
    price       numeric,
    currency    text,
    image_url   text,
    url         text,
    in_stock    boolean NOT NULL,
    published   boolean NOT NULL,
    attributes  jsonb NOT NULL,
    deleted     boolean NOT NULL DEFAULT false,
    -- Both in microseconds since 1970: the catalog writes that made it and that last altered it.
    created     bigint NOT NULL,
    revision    bigint NOT NULL
);
CREATE INDEX products_revision ON products (revision);

CREATE TABLE categories (
    id            text COLLATE "C" PRIMARY KEY,
    name          text NOT NULL,
    new_products  text NOT NULL DEFAULT 'bottom',
    sold_out      text NOT NULL DEFAULT 'keep',
    deleted       boolean NOT NULL DEFAULT true,
    size          integer NOT NULL DEFAULT 0,
    version       bigint NOT NULL DEFAULT 0,
    head          bytea NOT NULL DEFAULT decode(repeat('00', 32), 'hex'),
    -- The last few catalog writes that altered a member's details, newest first.
    revisions     bigint[] NOT NULL DEFAULT '{0}',
    -- Drawn at random by every write, so that one number tells any two states apart.
    tag           bigint NOT NULL DEFAULT 0,
    written_at    timestamptz NOT NULL DEFAULT 'epoch'
) WITH (fillfactor = 50);

CREATE TABLE members (
    product       text COLLATE "C" NOT NULL,
    category      text COLLATE "C" NOT NULL,
    -- Null once removed. The row stays, to show that the product was here.
    score         bigint CHECK (abs(score) < 9007199254740992),
    -- The last version that wrote this row.
    version       bigint NOT NULL,
    in_stock      boolean NOT NULL,
    published     boolean NOT NULL,
    pin           integer,
    pin_until     timestamptz,
    hidden        boolean NOT NULL,
    hidden_until  timestamptz,
    -- Calls the renormalization job.
    crowded       boolean NOT NULL,
    PRIMARY KEY (product, category),
    CONSTRAINT members_score UNIQUE (category, score) DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX members_version ON members (category, version);
CREATE INDEX members_pinned ON members (category) WHERE pin IS NOT NULL AND score IS NOT NULL;
CREATE INDEX members_crowded ON members (category) WHERE crowded;
CREATE INDEX members_expiry ON members (least(pin_until, hidden_until))
    WHERE least(pin_until, hidden_until) IS NOT NULL AND score IS NOT NULL;
