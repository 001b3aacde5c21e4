//! The shop's own names for products, categories, recipes, metrics and signals.

use std::{fmt, str::FromStr, sync::Arc};

use icu_properties::{
    CodePointMapData,
    props::{GeneralCategory, GeneralCategoryGroup},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::refusal::{Refusal, refuse};

const MAX_BYTES: usize = 200;

macro_rules! id {
    ($(#[$meta:meta])* $name:ident, $noun:literal, $allows:expr) => {
        $(#[$meta])*
        #[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        #[schema(value_type = String)]
        pub struct $name(Arc<str>);

        impl FromStr for $name {
            type Err = Refusal;

            fn from_str(text: &str) -> Result<Self, Refusal> {
                check($noun, text, $allows).map(|()| Self(text.into()))
            }
        }

        impl TryFrom<String> for $name {
            type Error = Refusal;

            fn try_from(text: String) -> Result<Self, Refusal> {
                text.parse()
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        /// The id in quotes, as messages show it.
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "\"{}\"", self.0)
            }
        }
    };
}

id! {
    /// Any text of up to 200 bytes without control characters.
    ProductId, "product", |c| !c.is_control()
}

id! {
    /// Up to 200 bytes of letters and digits of any script, `-`, `_` and `.`.
    CategoryId, "category", CategoryId::allows
}

id! {
    /// As a category's id.
    RecipeId, "recipe", CategoryId::allows
}

id! {
    /// As a category's id.
    MarketId, "market", CategoryId::allows
}

id! {
    /// Any text of up to 200 bytes without control characters or braces.
    MetricId, "metric", |c| !c.is_control() && !matches!(c, '{' | '}')
}

id! {
    /// Any text of up to 200 bytes without control characters.
    SignalId, "signal", |c| !c.is_control()
}

impl MetricId {
    /// The units sold.
    pub fn sales() -> Self {
        Self("sales".into())
    }

    pub fn revenue() -> Self {
        Self("revenue".into())
    }

    /// Amounts in different currencies cannot be added up, so each further one has its own metric.
    pub fn revenue_in(currency: &str) -> Self {
        let letters = currency.chars().filter(char::is_ascii_alphanumeric).take(10);
        Self(format!("revenue_{}", String::from_iter(letters).to_lowercase()).into())
    }

    /// Whether orders count in it.
    pub fn is_of_orders(&self) -> bool {
        let currency = self.0.strip_prefix("revenue_");
        matches!(&*self.0, "sales" | "revenue") || currency.is_some_and(|it| it.len() == 3)
    }
}

impl CategoryId {
    /// Combining marks count as letters: Hindi and Thai cannot be written without them.
    pub fn allows(c: char) -> bool {
        c.is_alphanumeric()
            || matches!(c, '-' | '_' | '.')
            || GeneralCategoryGroup::Mark
                .contains(CodePointMapData::<GeneralCategory>::new().get(c))
    }
}

fn check(noun: &str, text: &str, allows: fn(char) -> bool) -> Result<(), Refusal> {
    if text.len() > MAX_BYTES {
        refuse!(InvalidInput, "a {noun} id has at most {MAX_BYTES} bytes, not {}", text.len());
    }
    if matches!(text, "" | "." | "..") {
        refuse!(InvalidInput, "a {noun} id cannot be {text:?}");
    }
    match text.chars().find(|&c| !allows(c)) {
        Some('\0') => refuse!(InvalidInput, "the {noun} id {text:?} cannot contain NUL"),
        Some(c) => refuse!(InvalidInput, "the {noun} id {text:?} cannot contain {c:?}"),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn product_ids_are_any_short_printable_text() {
        for good in ["00123", "gid://shopify/Product/1", "a b {c}", "...", &"é".repeat(100)] {
            assert_eq!(good.parse::<ProductId>().unwrap().as_ref(), good);
        }
        for bad in ["", ".", "..", "a\0", "a\n", "a\u{85}", &"é".repeat(101)] {
            assert!(bad.parse::<ProductId>().is_err(), "{bad:?}");
        }
    }

    #[test]
    fn category_ids_are_words_of_any_script() {
        for good in ["ski-boots_2.0", "겨울", "वस्त्र", "เสื้อผ้า"] {
            assert!(good.parse::<CategoryId>().is_ok(), "{good}");
        }
        for bad in ["a b", "a/b", "{a}", "a:b", "a,b", ".."] {
            assert!(bad.parse::<CategoryId>().is_err(), "{bad}");
        }
    }
}
