use std::{
    collections::{BTreeMap, BTreeSet},
    str::FromStr,
};

use rust_decimal::Decimal;
use strum::EnumString;

use crate::{
    domain::{MarketId, order::rules::FieldValue},
    refusal::{Refusal, refusal, refuse},
};

/// The token may be public, so these keep its worst request cheap.
const MAX_FILTERS: usize = 10;
const MAX_VALUES: usize = 100;
const MAX_FACETS: usize = 10;
const MAX_CHARACTERS: usize = 500;

/// What a page can be filtered and counted by, beside its price.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Field {
    Brand,
    InStock,
    Tags,
    Attribute(String),
    /// With its name folded.
    Option(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, EnumString)]
pub enum PageSort {
    #[strum(serialize = "price")]
    Cheapest,
    #[strum(serialize = "-price")]
    Dearest,
    #[strum(serialize = "newest")]
    Newest,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct BrowseQuery {
    pub market: Option<MarketId>,
    /// Each field's alternatives, folded.
    pub filters: BTreeMap<Field, BTreeSet<String>>,
    pub price_min: Option<Decimal>,
    pub price_max: Option<Decimal>,
    pub sort: Option<PageSort>,
    /// By their names as they were asked for. `None` is the price.
    pub facets: BTreeMap<String, Option<Field>>,
}

/// The tags and attributes that the shop has made public.
#[derive(Debug, Clone, Default)]
pub struct PublicFields(BTreeSet<Field>);

pub(super) fn folded(text: &str) -> String {
    match text.is_ascii() {
        true => text.trim().to_ascii_lowercase(),
        false => FieldValue::Text(text.into()).folded(),
    }
}

impl Field {
    fn parse(name: &str) -> Option<Self> {
        Some(match name.split_once('.').unwrap_or((name, "")) {
            _ if name.chars().count() > MAX_CHARACTERS => return None,
            ("brand", "") => Self::Brand,
            ("in_stock", "") => Self::InStock,
            ("tags", "") => Self::Tags,
            (_, "") => return None,
            ("attributes", name) => Self::Attribute(name.into()),
            ("options", name) => Self::Option(folded(name)),
            _ => return None,
        })
    }
}

impl PublicFields {
    pub fn contains(&self, field: &Field) -> bool {
        !matches!(field, Field::Tags | Field::Attribute(_)) || self.0.contains(field)
    }
}

impl FromStr for PublicFields {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
        let field = |name| {
            Field::parse(name)
                .ok_or_else(|| format!("{name:?} is neither tags nor attributes.NAME"))
        };
        names.map(field).collect::<Result<_, _>>().map(Self)
    }
}

impl BrowseQuery {
    /// Takes one parameter, and returns false if it is not one of these. A blank counts as none, as forms send those.
    pub fn read(&mut self, name: &str, value: &str) -> Result<bool, Refusal> {
        let invalid =
            |rule: &str| refusal!(InvalidInput { field: name, rule } => "`{name}` {rule}");
        let field = Field::parse(name);
        if field.is_none()
            && !["market", "sort", "facets", "price_min", "price_max"].contains(&name)
        {
            return Ok(false);
        }
        let price = || {
            value
                .trim()
                .parse()
                .ok()
                .filter(|it| *it >= Decimal::ZERO)
                .ok_or_else(|| invalid("must be a number from 0, such as 29.90"))
        };
        let is_repeated = match (name, field) {
            _ if value.trim().is_empty() => false,
            ("market", _) => self.market.replace(value.parse()?).is_some(),
            ("price_min", _) => self.price_min.replace(price()?).is_some(),
            ("price_max", _) => self.price_max.replace(price()?).is_some(),
            ("sort", _) => self
                .sort
                .replace(value.parse().map_err(|_| invalid("must be price, -price or newest"))?)
                .is_some(),
            (_, None) => value
                .split(',')
                .try_for_each(|facet| self.add_facet(facet.trim()))
                .map(|()| false)?,
            (_, Some(_)) if value.chars().count() > MAX_CHARACTERS => {
                refuse!(LimitExceeded { field: name } => "a value of `{name}` has at most {MAX_CHARACTERS} characters")
            }
            (_, Some(Field::InStock)) if !["true", "false"].contains(&&*folded(value)) => {
                return Err(invalid("must be true or false"));
            }
            (_, Some(field)) => self.add_filter(field, value).map(|()| false)?,
        };
        if is_repeated { Err(invalid("can be given only once")) } else { Ok(true) }
    }

    /// Whether it asks for no more than the served order.
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    /// The first field that it names and that is not public.
    pub fn private_field(&self, public: &PublicFields) -> Option<String> {
        let mut fields = self.filters.keys().chain(self.facets.values().flatten());
        fields.find(|field| !public.contains(field)).map(|field| match field {
            Field::Attribute(name) => format!("attributes.{name}"),
            _ => "tags".into(),
        })
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let texts = self.filters.values().flatten().chain(self.facets.keys());
        texts.map(|text| 2 * text.len() + 64).sum::<usize>() + (self.filters.len() + 1) * 1_024
    }

    fn add_filter(&mut self, field: Field, value: &str) -> Result<(), Refusal> {
        self.filters.entry(field).or_default().insert(folded(value));
        check_count(self.filters.len(), MAX_FILTERS, "filtered fields")?;
        check_count(
            self.filters.values().map(BTreeSet::len).sum(),
            MAX_VALUES,
            "values to filter by",
        )
    }

    fn add_facet(&mut self, name: &str) -> Result<(), Refusal> {
        let field = Field::parse(name);
        if field.is_none() && name != "price" {
            refuse!(InvalidInput { field: "facets" } =>
                "`facets` has no field {name:?}; use brand, options.NAME, in_stock, price, tags or attributes.NAME");
        }
        self.facets.insert(name.into(), field);
        check_count(self.facets.len(), MAX_FACETS, "`facets`")
    }
}

fn check_count(count: usize, limit: usize, what: &str) -> Result<(), Refusal> {
    if count > limit {
        refuse!(LimitExceeded { limit } => "a page takes at most {limit} {what}");
    }
    Ok(())
}
