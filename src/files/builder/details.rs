use crate::{
    domain::{
        ProductEdit, ProductId,
        catalog::delta::{AttributeEdits, Authority, ListedProduct},
    },
    files::{
        Field, ReadOptions,
        export::name_check,
        formats::ListSyntax,
        notes::Note,
        offer::Offer,
        problem::{Cure, quoted},
        record::Record,
        values,
        words::Visibility,
    },
};

pub struct RowDetails {
    pub product: ListedProduct,
    pub is_enabled: Option<bool>,
    pub visibility: Option<Visibility>,
}

impl Record<'_> {
    pub(super) fn details(
        &mut self,
        id: ProductId,
        offer: &Offer,
        currency: Option<String>,
        options: &ReadOptions,
    ) -> RowDetails {
        let (price, compare_at_price) = offer.prices();
        let (is_enabled, visibility) = (self.is_enabled(), self.visibility());
        let is_listed = visibility.map(|visibility| visibility == Visibility::Listed);
        let is_listed = is_listed.or_else(|| self.get(Field::Listed, values::flag));
        let name = self.text(Field::Name).map(|name| self.unescape(name).into_owned());
        let is_unedited = self.raw(Field::NameCheck).is_some_and(|check| {
            name.as_deref().is_some_and(|name| name_check(name).eq_ignore_ascii_case(check))
        });
        let mut edit = ProductEdit {
            name,
            price: self.as_edit(Field::Price, price),
            compare_at_price: self.has_discount_cells().then_some(compare_at_price),
            currency: self.as_edit(Field::Currency, currency),
            image_url: self.image(options),
            url: self.url(Field::Url, ListSyntax::Single, None),
            in_stock: offer.in_stock,
            published: [is_enabled, is_listed].into_iter().flatten().min(),
            tags: self.tags(),
            launched_at: self.launched_at().map(Some),
            ..ProductEdit::default()
        };
        for field in self.check(&edit) {
            match field {
                Field::Name => edit.name = None,
                Field::Tags => edit.tags = None,
                Field::Image => edit.image_url = None,
                Field::Url => edit.url = None,
                Field::LaunchedAt => edit.launched_at = None,
                _ => {}
            }
        }
        let product = ListedProduct {
            line: self.row.line,
            authority: if is_unedited { Authority::StaleName } else { Authority::Full },
            attributes: self.attributes(),
            ..ListedProduct::new(id, edit)
        };
        RowDetails { product, is_enabled, visibility }
    }

    /// The brand and the attributes that the user has named. An empty cell gives null, which removes one.
    fn attributes(&mut self) -> AttributeEdits {
        let brand = self.get(Field::Brand, |cell| {
            values::text(cell).and_then(|brand| values::check_label(brand).map(|()| brand))
        });
        let brand =
            self.as_edit(Field::Brand, brand.map(|brand| self.unescape(brand).into_owned()));
        let mut attributes = Vec::from_iter(brand.map(|brand| ("brand".into(), brand.into())));
        for (name, column) in &self.layout.attributes {
            let is_there = self.row.width.is_none_or(|width| *column < width);
            if let Some(text) =
                self.parse(Field::Attribute, *column, values::attribute).filter(|_| is_there)
            {
                let value = (!text.is_empty()).then(|| self.unescape(text).into_owned());
                attributes.push((name.clone().into(), value.into()));
            }
        }
        attributes
    }

    pub(super) fn has_discount_cells(&self) -> bool {
        let fields = [Field::CompareAtPrice, Field::SalePrice, Field::AmountOff, Field::PercentOff];
        self.has_cell(Field::Price) && fields.into_iter().any(|field| self.has_cell(field))
    }

    pub(super) fn image(&mut self, options: &ReadOptions) -> Option<Option<String>> {
        let format = self.layout.format;
        self.url(Field::Image, format.images, options.image_base.as_deref().or(format.image_base))
    }

    /// Reads a URL. Some shops export only file names, which are of no use without a base.
    fn url(
        &mut self,
        field: Field,
        list: ListSyntax<'_>,
        base: Option<&str>,
    ) -> Option<Option<String>> {
        let Some(text) = self.text(field) else { return self.as_edit(field, None) };
        let mut url = values::list(text, list).into_iter().next()?;
        if let Some(base) = base.filter(|_| !values::is_web_address(&url)) {
            url = format!("{}/{}", base.trim_end_matches('/'), url.trim_start_matches('/'));
        }
        if !values::is_web_address(&url) {
            self.note(Note::RelativeLink);
            return None;
        }
        Some(Some(url))
    }

    fn tags(&mut self) -> Option<Option<Vec<String>>> {
        let cells = self.texts(Field::Tags);
        let tags = cells
            .iter()
            .flat_map(|text| values::list(&self.unescape(text), ListSyntax::Between(",")));
        let mut seen = std::collections::HashSet::new();
        let tags: Vec<_> = tags.filter(|tag| seen.insert(tag.clone())).collect();
        self.as_edit(Field::Tags, Some(tags).filter(|tags| !tags.is_empty()))
    }
}

/// A product may have a row for each of its categories, but two products may not share an id.
pub fn check_agreement(first: &ListedProduct, later: &ListedProduct, record: &mut Record<'_>) {
    fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
        a.is_some() && b.is_some() && a != b
    }
    let field = if differ(first.edit.name.as_ref(), later.edit.name.as_ref()) {
        Field::Name
    } else if differ(first.edit.price.flatten(), later.edit.price.flatten()) {
        Field::Price
    } else {
        return;
    };
    let (line, id) = (first.line, quoted(first.id.as_ref()));
    let cause =
        format!("line {line} gives the id {id} another {field}; give each product its own id");
    let cause = match record.layout.has(Field::Parent) || record.layout.has(Field::Kind) {
        // The option means nothing to a file that marks its variants itself.
        true => cause.into(),
        false => Cure::Variants
            .remark(cause + ", or say that such rows are variants", " with --variants"),
    };
    record.add_error(field, cause);
}

/// A later row adds whatever the earlier rows left empty.
pub fn merge(first: &mut ListedProduct, later: ListedProduct) {
    fn fill<T>(first: &mut Option<Option<T>>, later: Option<Option<T>>) {
        if !matches!(first, Some(Some(_))) && matches!(later, Some(Some(_))) {
            *first = later;
        }
    }
    let (edit, more) = (&mut first.edit, later.edit);
    edit.name = edit.name.take().or(more.name);
    edit.published = edit.published.or(more.published);
    edit.in_stock = edit.in_stock.max(more.in_stock);
    fill(&mut edit.price, more.price);
    fill(&mut edit.compare_at_price, more.compare_at_price);
    fill(&mut edit.currency, more.currency);
    fill(&mut edit.image_url, more.image_url);
    fill(&mut edit.url, more.url);
    fill(&mut edit.tags, more.tags);
    fill(&mut edit.launched_at, more.launched_at);
    for (name, value) in later.attributes {
        match first.attributes.iter_mut().find(|(other, _)| *other == name) {
            Some((_, first)) if first.is_null() => *first = value,
            Some(_) => {}
            None => first.attributes.push((name, value)),
        }
    }
}
