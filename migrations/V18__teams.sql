-- The categories that a holder is limited to; null for all.
ALTER TABLE users ADD categories text[] COLLATE "C";
ALTER TABLE tokens ADD categories text[] COLLATE "C";
ALTER TABLE access_history ADD categories text[] COLLATE "C", ADD previous_categories text[] COLLATE "C";

-- Who wrote a plan, and how its approval stands.
ALTER TABLE plans ADD review jsonb;
UPDATE plans SET review = jsonb_build_object('needs_approval', false, 'writers', array_remove(ARRAY[author_id], NULL));
ALTER TABLE plans ALTER review SET NOT NULL;
ALTER TABLE changes ADD approved_by text;

-- Public rankings leave out the products that are hidden wherever they are.
CREATE INDEX members_hidden ON members (product) WHERE hidden AND score IS NOT NULL;
