-- A line that alters only prices and stock has those as `offers`, in place of the whole product. docs/audit.md has the format.
ALTER TABLE product_history
    ALTER details DROP NOT NULL,
    ADD offers text,
    ADD CONSTRAINT product_history_one_form CHECK ((details IS NULL) <> (offers IS NULL));
CREATE INDEX product_history_whole ON product_history (product, revision, line) WHERE details IS NOT NULL;

-- Each line with the details that its offers are laid over, which are those of the product's last whole line.
CREATE VIEW product_lines AS
SELECT revision, line, product, deleted, absent, coalesce(details, (
    SELECT details FROM product_history
    WHERE product = h.product AND (revision, line) < (h.revision, h.line) AND details IS NOT NULL
    ORDER BY revision DESC, line DESC LIMIT 1)) AS details, offers
FROM product_history h;
