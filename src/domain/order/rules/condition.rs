//! One language for finding, moving, hiding, membership and recipes.

use std::{collections::HashSet, str::FromStr, sync::Arc};

use chrono::TimeDelta;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{
    Dependencies, ProductField, RuleInputs,
    field::{FieldType, FieldValue, option_values},
    matching::Matching,
};
use crate::{
    domain::{CategoryId, Product},
    refusal::{Code, Refusal, refuse},
};

const MAX_DEPTH: usize = 10;
const MAX_PARTS: usize = 200;
const MAX_BYTES: usize = 32 * 1024;
const MAX_DAYS: u64 = 36_500;

/// `{"all": […]}`, `{"any": […]}`, `{"not": …}`, `{"in_category": ID}`, or a `field` with any of the
/// tests `is`, `contains`, `at_least`, `at_most` and `within_days`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "Value", into = "Value")]
#[schema(value_type = Object)]
pub struct Condition(Arc<(String, ConditionNode)>);

#[derive(Debug)]
enum ConditionNode {
    All(Vec<ConditionNode>),
    Any(Vec<ConditionNode>),
    Not(Box<ConditionNode>),
    InCategory(CategoryId),
    Field(ProductField, Vec<FieldTest>),
}

#[derive(Debug)]
enum FieldTest {
    /// Passes if the value's `folded` text, its `number_key` or its date is any of these.
    Is(HashSet<String>),
    Contains(String),
    AtLeast(FieldValue),
    AtMost(FieldValue),
    WithinDays(TimeDelta),
}

impl Condition {
    pub fn matches(&self, product: &Product, inputs: &RuleInputs) -> bool {
        self.0.1.matching(product, inputs) != Matching::Nothing
    }

    pub fn dependencies(&self) -> Dependencies {
        let mut needs = Dependencies::default();
        self.add_dependencies(&mut needs);
        needs
    }

    pub fn add_dependencies(&self, needs: &mut Dependencies) {
        self.0.1.add_dependencies(needs);
    }
}

impl ConditionNode {
    fn matching(&self, product: &Product, inputs: &RuleInputs) -> Matching {
        let of = |part: &Self| part.matching(product, inputs);
        match self {
            Self::All(parts) => parts.iter().fold(Matching::Product, |all, it| all.and(|| of(it))),
            Self::Any(parts) => parts.iter().fold(Matching::Nothing, |any, it| any.or(|| of(it))),
            Self::Not(part) => Matching::of(of(part) == Matching::Nothing),
            Self::InCategory(category) => Matching::of(inputs.score(category, product).is_some()),
            Self::Field(field, tests) => {
                let passes = |value: &_| tests.iter().all(|test| test.passes(value, inputs));
                match field.option_name() {
                    Some(name) => {
                        let passing = option_values(product, name).filter(|(_, it)| passes(it));
                        Matching::of_variants(passing.map(|(variant, _)| variant).collect())
                    }
                    None => Matching::of(field.values(product, inputs).iter().any(passes)),
                }
            }
        }
    }

    fn add_dependencies(&self, needs: &mut Dependencies) {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|it| it.add_dependencies(needs))
            }
            Self::Not(part) => part.add_dependencies(needs),
            Self::InCategory(category) => needs.categories.extend([category.clone()]),
            Self::Field(field, tests) => {
                field.add_dependencies(needs);
                needs.newness |= tests.iter().any(|test| matches!(test, FieldTest::WithinDays(_)));
                needs.time |= needs.newness;
            }
        }
    }

    /// `left` is how many more nodes the whole condition may have.
    fn parse(value: &Value, depth: usize, left: &mut usize) -> Result<Self, String> {
        if depth > MAX_DEPTH {
            return Err(format!("a condition is nested at most {MAX_DEPTH} deep"));
        }
        *left = left.checked_sub(1).ok_or(format!("a condition has at most {MAX_PARTS} parts"))?;
        let shape =
            "a condition is an object with one of `all`, `any`, `not`, `in_category` and `field`";
        let object = value.as_object().ok_or(format!("{shape}, not {value}"))?;
        if let Some(field) = object.get("field") {
            return Self::parse_tests(field.clone().try_into()?, object);
        }
        let mut parse = |value| Self::parse(value, depth + 1, left);
        match object.iter().map(|(name, value)| (name.as_str(), value)).collect::<Vec<_>>()[..] {
            [("all", Value::Array(parts))] => {
                parts.iter().map(parse).collect::<Result<_, _>>().map(Self::All)
            }
            [("any", Value::Array(parts))] => {
                parts.iter().map(parse).collect::<Result<_, _>>().map(Self::Any)
            }
            [(name @ ("all" | "any"), _)] => Err(format!("`{name}` takes a list of conditions")),
            [("not", part)] => Ok(Self::Not(parse(part)?.into())),
            [("in_category", id)] => CategoryId::deserialize(id)
                .map(Self::InCategory)
                .map_err(|error| format!("`in_category`: {error}")),
            _ => Err(format!("{shape}, but this has {:?}", object.keys().collect::<Vec<_>>())),
        }
    }

    fn parse_tests(field: ProductField, object: &Map<String, Value>) -> Result<Self, String> {
        let tests = object.iter().filter(|(name, _)| *name != "field");
        let tests = tests
            .map(|(name, value)| FieldTest::parse(name, value, &field))
            .collect::<Result<Vec<_>, _>>()?;
        match tests.is_empty() {
            true => Err(format!("the field `{field}` needs a test, such as `is`")),
            false => Ok(Self::Field(field, tests)),
        }
    }
}

impl FieldTest {
    fn passes(&self, value: &FieldValue, inputs: &RuleInputs) -> bool {
        let date = || value.date(inputs.now.timezone());
        let compared = |bound: &FieldValue| match bound {
            FieldValue::Number(bound) => value.number().map(|number| number.cmp(bound)),
            FieldValue::Date(bound) => date().map(|date| date.cmp(bound)),
            _ => value.partial_cmp(bound),
        };
        match self {
            Self::Is(values) => {
                values.contains(&value.folded())
                    || value.number().is_some_and(|it| values.contains(&number_key(it)))
                    || date().is_some_and(|date| values.contains(&date.to_string()))
            }
            Self::Contains(text) => value.folded().contains(text),
            Self::AtLeast(least) => compared(least).is_some_and(|order| order.is_ge()),
            Self::AtMost(most) => compared(most).is_some_and(|order| order.is_le()),
            Self::WithinDays(span) => {
                let FieldValue::Time(time) = *value else { return false };
                let age = inputs.now.to_utc() - time;
                (TimeDelta::zero()..=*span).contains(&age) && Some(time) != inputs.first_import
            }
        }
    }

    fn parse(name: &str, value: &Value, field: &ProductField) -> Result<Self, String> {
        let field_type = field.field_type();
        let parse_value = |value: &Value, field_type| {
            coerce(value, field_type).map_err(|wanted| {
                format!("`{name}` on the field `{field}` takes {wanted}, not {value}")
            })
        };
        let ordered = if field_type == FieldType::Untyped { FieldType::Number } else { field_type };
        match (name, field_type) {
            ("is", _) => {
                let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                let key = |value| is_key(&value, field_type);
                values
                    .iter()
                    .map(|value| parse_value(value, field_type).map(key))
                    .collect::<Result<_, _>>()
                    .map(Self::Is)
            }
            ("contains", FieldType::Text | FieldType::Untyped) => {
                Ok(Self::Contains(parse_value(value, FieldType::Text)?.folded()))
            }
            ("at_least" | "at_most" | "contains", FieldType::Flag)
            | ("at_least" | "at_most", FieldType::Text) => Err(type_mismatch(name, field)),
            ("at_least", _) => parse_value(value, ordered).map(Self::AtLeast),
            ("at_most", _) => parse_value(value, ordered).map(Self::AtMost),
            ("within_days", FieldType::Time) => match value.as_u64() {
                Some(days @ ..=MAX_DAYS) => Ok(Self::WithinDays(TimeDelta::days(days as i64))),
                _ => {
                    Err(format!("`within_days` takes a whole number up to {MAX_DAYS}, not {value}"))
                }
            },
            ("contains" | "within_days", _) => Err(type_mismatch(name, field)),
            _ => Err(format!(
                "there is no test `{name}`; use is, contains, at_least, at_most or within_days"
            )),
        }
    }
}

/// A value's key in an `is` set. For an attribute or an option, `"40"` is the number, whereas `"040"` is a code.
fn is_key(value: &FieldValue, field_type: FieldType) -> String {
    let text = value.folded();
    let is_number =
        |number: &Decimal| field_type != FieldType::Text && number.normalize().to_string() == text;
    value.number().filter(is_number).map_or(text, number_key)
}

/// A number's key in an `is` set. Folded text is trimmed, so the space prevents collisions.
fn number_key(number: Decimal) -> String {
    format!(" {}", number.normalize())
}

fn type_mismatch(test: &str, field: &ProductField) -> String {
    format!("the test `{test}` does not fit the field `{field}`")
}

/// Converts JSON to the field's type. The error describes what was expected.
fn coerce(value: &Value, field_type: FieldType) -> Result<FieldValue, &'static str> {
    let parsed = FieldValue::one(value);
    let number = || parsed.as_ref()?.number();
    let time = || {
        let text = value.as_str()?;
        text.parse().map(FieldValue::Time).or_else(|_| text.parse().map(FieldValue::Date)).ok()
    };
    match field_type {
        FieldType::Number => number().map(FieldValue::Number).ok_or("a number"),
        FieldType::Fraction => number()
            .filter(|it| (Decimal::ZERO..=Decimal::ONE).contains(it))
            .map(FieldValue::Number)
            .ok_or("a number from 0 to 1"),
        FieldType::Flag => value.as_bool().map(FieldValue::Flag).ok_or("true or false"),
        FieldType::Time => time().ok_or("a date or an RFC 3339 time"),
        FieldType::Text => parsed.filter(|_| value.is_string()).ok_or("text"),
        FieldType::Untyped => parsed.ok_or("text, a number, true or false"),
    }
}

impl FromStr for Condition {
    type Err = Refusal;

    /// Keeps the original text, because history hashes it.
    fn from_str(text: &str) -> Result<Self, Refusal> {
        if text.len() > MAX_BYTES {
            refuse!(LimitExceeded, "a condition has at most {} kB of JSON", MAX_BYTES / 1024);
        }
        let json = serde_json::from_str(text)
            .map_err(|error| format!("a condition must be JSON: {error}"));
        let part = json.and_then(|json| ConditionNode::parse(&json, 1, &mut { MAX_PARTS }));
        Ok(Self(Arc::new((text.into(), part.map_err(|cause| Code::InvalidInput.because(cause))?))))
    }
}

impl AsRef<str> for Condition {
    fn as_ref(&self) -> &str {
        &self.0.0
    }
}

impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.as_ref() == other.as_ref()
    }
}

impl TryFrom<Value> for Condition {
    type Error = Refusal;

    fn try_from(value: Value) -> Result<Self, Refusal> {
        value.to_string().parse()
    }
}

impl From<Condition> for Value {
    fn from(condition: Condition) -> Self {
        serde_json::from_str(condition.as_ref()).expect("it was parsed before")
    }
}
