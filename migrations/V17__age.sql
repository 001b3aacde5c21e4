-- Indexes that keep an old shop as fast as a new one. Recipes' runs, which are most of history, add nothing to them.

-- Placements replay every row but those that only move a member.
CREATE INDEX ranking_history_states ON ranking_history (category, version)
    INCLUDE (product, new_score, away_after, in_stock, published, pin, pin_until, hidden)
    WHERE action NOT IN ('move', 'swap', 'respace') OR also <> '{}';

-- What people did, among automatic changes.
CREATE INDEX changes_by_hand ON changes (category, version) WHERE source IN ('edit', 'undo', 'import');
CREATE INDEX changes_undoes ON changes (undoes, category) WHERE undoes IS NOT NULL;
