//! What one row says of its product.

use crate::domain::catalog::delta::{Authority, ListedProduct};
use crate::domain::{ProductEdit, ProductId};
use crate::files::formats::List;
use crate::files::notes::Note;
use crate::files::offer::Terms;
use crate::files::problem::quoted;
use crate::files::record::Record;
use crate::files::words::Visibility;
use crate::files::{Field, ReadOptions, export::name_check, values};

/// A row's product, and whether it is switched on and where it is shown.
pub struct Details {
    pub product: ListedProduct,
    pub is_enabled: Option<bool>,
    pub visibility: Option<Visibility>,
}

impl Record<'_> {
    pub(super) fn details(
        &mut self,
        id: ProductId,
        terms: &Terms,
        currency: Option<String>,
        options: &ReadOptions,
    ) -> Details {
        let (price, compare_at_price) = terms.prices();
        let (is_enabled, visibility) = (self.is_enabled(), self.visibility());
        let is_listed = visibility.map(|visibility| visibility == Visibility::Listed);
        let name = self.text(Field::Name).map(|name| self.unescape(name).into_owned());
        let is_unedited = self.raw(Field::NameCheck).is_some_and(|check| {
            name.as_deref().is_some_and(|name| name_check(name).eq_ignore_ascii_case(check))
        });
        let edit = ProductEdit {
            name,
            price: self.stated(Field::Price, price),
            compare_at_price: self.states_discounts().then_some(compare_at_price),
            currency: self.stated(Field::Currency, currency),
            image_url: self.image(options),
            url: self.link(Field::Url, List::Single, None),
            in_stock: terms.in_stock,
            published: [is_enabled, is_listed].into_iter().flatten().min(),
            tags: self.tags(),
            launched_at: self.launched_at().map(Some),
            ..ProductEdit::default()
        };
        self.check(&edit);
        let brand = self.get(Field::Brand, |cell| {
            values::text(cell).and_then(|brand| values::check_label(brand).map(|()| brand))
        });
        let product = ListedProduct {
            line: self.row.line,
            authority: if is_unedited { Authority::StaleName } else { Authority::Full },
            brand: self.stated(Field::Brand, brand.map(|brand| self.unescape(brand).into_owned())),
            ..ListedProduct::new(id, edit)
        };
        Details { product, is_enabled, visibility }
    }

    pub(super) fn states_discounts(&self) -> bool {
        let fields = [Field::CompareAtPrice, Field::SalePrice, Field::AmountOff, Field::PercentOff];
        self.states(Field::Price) && fields.into_iter().any(|field| self.states(field))
    }

    pub(super) fn image(&mut self, options: &ReadOptions) -> Option<Option<String>> {
        let format = self.layout.format;
        self.link(Field::Image, format.images, options.image_base.as_deref().or(format.image_base))
    }

    /// A web address. Some shops export only file names, which are of no use without a base.
    fn link(&mut self, field: Field, list: List<'_>, base: Option<&str>) -> Option<Option<String>> {
        let Some(text) = self.text(field) else { return self.stated(field, None) };
        let mut link = values::list(text, list).into_iter().next()?;
        if let Some(base) = base.filter(|_| !values::is_web_address(&link)) {
            link = format!("{}/{}", base.trim_end_matches('/'), link.trim_start_matches('/'));
        }
        if !values::is_web_address(&link) {
            self.note(Note::RelativeLink);
            return None;
        }
        Some(Some(link))
    }

    fn tags(&mut self) -> Option<Option<Vec<String>>> {
        let cells = self.texts(Field::Tags);
        let tags =
            cells.iter().flat_map(|text| values::list(&self.unescape(text), List::Between(",")));
        let mut seen = std::collections::HashSet::new();
        let tags: Vec<_> = tags.filter(|tag| seen.insert(tag.clone())).collect();
        self.stated(Field::Tags, Some(tags).filter(|tags| !tags.is_empty()))
    }
}

/// A product may have a row for each of its categories, but two products may not share an id.
pub fn check_agreement(first: &ListedProduct, again: &ListedProduct, record: &mut Record<'_>) {
    fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
        a.is_some() && b.is_some() && a != b
    }
    let field = if differ(first.edit.name.as_ref(), again.edit.name.as_ref()) {
        Field::Name
    } else if differ(first.edit.price.flatten(), again.edit.price.flatten()) {
        Field::Price
    } else {
        return;
    };
    let (line, id) = (first.line, quoted(first.id.as_ref()));
    let advice = "if its rows are variants, give --variants";
    record.fault(field, format!("line {line} gives the id {id} another {field}; {advice}"));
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
    fill(&mut first.brand, later.brand);
}
