use super::{Layout, headers::Headers, sequence::SampleRows};
use crate::files::{
    Field, ReadOptions,
    formats::{FORMATS, Format, PLAIN, VariantStyle},
    problem::quoted,
    table::Row,
};

struct DetectedColumns {
    format: &'static Format,
    columns: Vec<(Field, usize)>,
    options: Vec<(usize, usize)>,
    /// Fields whose header appears twice, with both columns.
    repeats: Vec<(Field, usize, usize)>,
    by_sequence: bool,
}

impl DetectedColumns {
    /// `None` if the cells or their sequence are not the format's.
    fn of(format: &'static Format, headers: &Headers<'_>, sample: &SampleRows<'_>) -> Option<Self> {
        let mut detected =
            Self { format, columns: vec![], options: vec![], repeats: vec![], by_sequence: false };
        for (field, names) in format.columns {
            detected.assign(*field, headers.first_of(names));
        }
        if !format.kinds.is_empty()
            && !sample.mostly_contains(detected.column(Field::Kind)?, format.kinds)
        {
            return None;
        }
        let mut templates: Vec<_> = format.options.to_vec();
        let mut unread = Vec::new();
        let mut translated = None;
        if !format.sequence.is_empty() {
            for (field, column) in sample.align(format.sequence, &detected.columns)? {
                match field {
                    Some(field) if detected.has(field) => {}
                    Some(field) => detected.columns.push((field, column)),
                    None => unread.push(column),
                }
            }
            if !detected.has(Field::Id) {
                detected.columns.extend(detected.column(Field::Sku).map(|sku| (Field::Id, sku)));
            }
            detected.by_sequence = true;
            translated = sample.option_headers();
        }
        templates.extend(translated.iter().map(|(name, value)| (&**name, &**value)));
        let pairs = templates.iter().map(|(name, value)| headers.numbered(name, value));
        detected.options = pairs.into_iter().find(|pairs| !pairs.is_empty()).unwrap_or_default();

        let can_fall_back = |field: Field| {
            !format.is_plain()
                && !format.lists_collections
                && !format.columns.contains(&(field, ""))
        };
        let fallbacks: Vec<_> = PLAIN
            .columns
            .iter()
            .filter(|(field, _)| can_fall_back(*field) && !detected.has(*field))
            .collect();
        for (field, names) in fallbacks {
            let mut found = headers.first_of(names);
            found.retain(|column| !unread.contains(column));
            detected.assign(*field, found);
        }
        Some(detected)
    }

    fn assign(&mut self, field: Field, found: Vec<usize>) {
        if let [first, second, ..] = found[..] {
            self.repeats.push((field, first, second));
        }
        self.columns.extend(found.first().map(|&column| (field, column)));
    }

    fn column(&self, field: Field) -> Option<usize> {
        self.columns.iter().find(|entry| entry.0 == field).map(|entry| entry.1)
    }

    fn has(&self, field: Field) -> bool {
        self.column(field).is_some()
    }

    /// Whether the user's columns give each row another meaning than the format does, as when a
    /// list of collections has a product in each row.
    fn is_overridden(&self, chosen: &[(Field, usize)]) -> bool {
        let chosen_for = |field| chosen.iter().find(|entry| entry.0 == field).map(|entry| entry.1);
        let is_detected =
            |column, fields: &[Field]| fields.iter().any(|&f| self.columns.contains(&(f, column)));
        let has_variant_rows = self.format.variants == VariantStyle::Repeating;
        let ids = [Field::Id, Field::ExternalId, Field::Sku];
        let ids = &ids[..if has_variant_rows { 2 } else { 3 }];
        let has_other_id =
            self.has(Field::Id) && chosen_for(Field::Id).is_some_and(|id| !is_detected(id, ids));
        let confirms_name = chosen_for(Field::Name).is_some_and(|c| is_detected(c, &[Field::Name]));
        let lists_members = chosen_for(Field::Position).is_some()
            || chosen_for(Field::Category)
                .is_some_and(|c| is_detected(c, &[Field::Id, Field::Name]));
        has_other_id && !confirms_name && (lists_members || !self.format.is_plain())
    }
}

impl Layout {
    /// The layout that this row would give as the header, and what is wrong with it.
    pub(super) fn of(
        header: &Row,
        below: &[Row],
        given: Option<&'static Format>,
        options: &ReadOptions,
    ) -> (Self, Option<String>) {
        let header = &header.to_header();
        let (headers, sample) = (Headers::of(header), SampleRows::new(header, below));
        let matches_signature = |format: &&Format| {
            format.signature.iter().all(|names| headers.has(names)) && !headers.has(format.unless)
        };
        let mut formats =
            given.into_iter().chain(FORMATS.iter().filter(matches_signature)).chain([&PLAIN]);
        let mut detected = formats
            .find_map(|format| DetectedColumns::of(format, &headers, &sample))
            .expect("a plain sheet has no sequence to miss");

        let mut error = None;
        let (mut chosen, mut repeats, mut attributes) = (Vec::new(), Vec::new(), Vec::new());
        for column in options.column.iter().filter(|column| !column.header.is_empty()) {
            let found = headers.named(&column.header);
            match found[..] {
                [] => error = Some(format!("No column is headed {:?}.", column.header)),
                [first, second, ..] => repeats.push((column.field, first, second)),
                [_] => {}
            }
            chosen.extend(found.first().map(|&found| (column.field, found)));
            attributes.extend(column.attribute.clone().zip(found.first().copied()));
        }

        let mut notes = Vec::new();
        let known =
            detected.columns.len() + chosen.len() + 2 * usize::from(detected.format.lists_orders);
        if detected.is_overridden(&chosen) && !detected.format.lists_orders {
            (detected.format, detected.columns, detected.options) = (&PLAIN, vec![], vec![]);
            notes.push(
                "Only the columns that you chose were read, as the id is not the file's own."
                    .to_owned(),
            );
        } else if detected.by_sequence {
            notes.push(
                "The headers are translated, so columns were told apart by their sequence and \
                 their cells. Check that each is right."
                    .to_owned(),
            );
        }
        let is_replaced = |&(field, column): &(Field, usize)| {
            options.names(field)
                // Whoever names the price column does not expect a sale to replace it.
                || [Field::SalePrice, Field::AmountOff, Field::PercentOff].contains(&field)
                    && options.names(Field::Price)
                || field == Field::Name && chosen.contains(&(Field::Category, column))
                // Variants share one external id, so drop it if their SKUs are the ids.
                || field == Field::ExternalId
                    && detected.format.variants == VariantStyle::Repeating
                    && chosen.iter().any(|&(field, id)| {
                        field == Field::Id && detected.columns.contains(&(Field::Sku, id))
                    })
        };
        let kept = detected.columns.iter().filter(|entry| !is_replaced(entry));
        let mut columns: Vec<_> = kept.chain(&chosen).copied().collect();

        let links = [Field::Parent, Field::Children, Field::Kind];
        let has_links = columns.iter().any(|(field, _)| links.contains(field));
        let variants = match detected.format.variants {
            // `--variants` is ignored if the file links variants to products itself.
            _ if options.variants && !has_links => VariantStyle::Continuing,
            variants => variants,
        };
        if options.names(Field::Choice) {
            // An option takes its name from a column beside its values, or else from their header.
            let with_name = |&(_, value): &(Field, usize)| {
                let known = detected.options.iter().find(|pair| pair.1 == value).map(|pair| pair.0);
                Some((known.or_else(|| headers.name_column_of(header.cell(value).text))?, value))
            };
            let choices = chosen.iter().filter(|entry| entry.0 == Field::Choice);
            detected.options = choices.filter_map(with_name).collect();
            columns.retain(|&(field, column)| {
                field != Field::Choice || detected.options.iter().all(|pair| pair.1 != column)
            });
        } else if variants == VariantStyle::Linked && !has_links {
            detected.options.clear();
            columns.retain(|entry| entry.0 != Field::Choice);
        }

        // Of two columns of tags or options, the first will do.
        repeats.extend(detected.repeats.iter().filter(|&&(field, first, _)| {
            columns.contains(&(field, first)) && !matches!(field, Field::Choice | Field::Tags)
        }));
        let duplicate_error = repeats.first().map(|&(_, first, second)| {
            let name = quoted(header.cell(first).text.trim());
            format!("Columns {} and {} are both headed {name}. Rename one.", first + 1, second + 1)
        });
        let layout = Self::new(detected.format, header, &columns, detected.options, variants);
        (Self { known, notes, attributes, ..layout }, error.or(duplicate_error))
    }
}
