-- Null unless it is on, so every older hash holds.
ALTER TABLE changes ADD push boolean;

ALTER TABLE categories
    ADD push        boolean NOT NULL DEFAULT false,
    -- Shopify's id of the collection that decides its members.
    ADD collection  text;

-- How far each category has got with each target. Work is due wherever a category is ahead of its
-- row here, so a write to an order has nothing to add.
CREATE TABLE outbox (
    target    text NOT NULL,
    category  text COLLATE "C" NOT NULL,
    -- The last that was delivered.
    version   bigint,
    -- Set while a delivery is under way: when to go on, and with what.
    due_at    timestamptz,
    progress  jsonb,
    failures  integer NOT NULL DEFAULT 0,
    PRIMARY KEY (target, category)
);

CREATE TABLE deliveries (
    category   text COLLATE "C" NOT NULL,
    number     bigint GENERATED ALWAYS AS IDENTITY,
    target     text NOT NULL,
    version    bigint NOT NULL,
    at         timestamptz NOT NULL,
    error      text,
    moves      integer,
    corrected  boolean NOT NULL,
    PRIMARY KEY (category, number)
);
CREATE INDEX deliveries_target ON deliveries (category, target, number);
CREATE INDEX deliveries_corrected ON deliveries (category, number) WHERE corrected;

-- Each kind of thing that is pulled from Shopify: when it is next due, and how it last went.
CREATE TABLE shopify_pulls (
    part              text PRIMARY KEY,
    due_at            timestamptz,
    -- How often someone has asked for it to be done now, and how many of those it has answered.
    asked             bigint NOT NULL DEFAULT 0,
    answered          bigint NOT NULL DEFAULT 0,
    -- The most removals that someone has agreed to for the next pull.
    agreed_removals   bigint NOT NULL DEFAULT 0,
    state             jsonb NOT NULL DEFAULT '{}'
);
INSERT INTO shopify_pulls (part) VALUES ('catalog'), ('orders');
