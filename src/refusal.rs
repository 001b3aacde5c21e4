//! Errors that are reported to the caller, each with a stable code.

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;
use validator::{ValidationError, ValidationErrors, ValidationErrorsKind};

use crate::secret;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{detail}")]
pub struct Refusal {
    pub code: Code,
    pub detail: String,
    /// Details for programs to read, sent as extra fields of the problem response.
    pub facts: Map<String, Value>,
}

/// The stable name of a cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    MalformedRequest,
    InvalidInput,
    InvalidCursor,
    InvalidFile,
    UnknownColumns,
    UnknownProduct,
    DuplicateProduct,
    SharedSku,
    AlreadyMember,
    InvalidAnchor,
    PinTaken,
    UnknownSortField,
    LimitExceeded,
    CannotUndo,
    Circle,
    RecipeInUse,
    ShopDecides,
    IdempotencyKeyReused,
    Unauthenticated,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    RequestTimeout,
    Conflict,
    VersionNotReached,
    PlanOverlap,
    PlanStarted,
    NameTaken,
    UnconfirmedRemovals,
    CursorExpired,
    TooLarge,
    ShopUnavailable,
    TooManyRequests,
    Unavailable,
    Internal,
}

impl Code {
    pub fn because(self, detail: impl Into<String>) -> Refusal {
        Refusal { code: self, detail: secret::blanked(&detail.into()), facts: Map::new() }
    }
}

impl Refusal {
    pub fn with(mut self, name: &str, fact: impl Serialize) -> Self {
        self.facts.insert(name.into(), serde_json::json!(fact));
        self
    }
}

/// Returns early with a [`Refusal`]: a [`Code`]'s name, then the detail as `format!` takes it.
macro_rules! refuse {
    ($code:ident, $($detail:tt)+) => {
        return Err($crate::refusal::Code::$code.because(format!($($detail)+)).into())
    };
}
pub(crate) use refuse;

/// Refuses one field's value. `rule` completes a sentence that starts with the field: "must be positive".
fn invalid_field(field: &str, rule: &str) -> Refusal {
    let rule = secret::blanked(rule);
    Code::InvalidInput.because(format!("{field}: {rule}")).with("field", field).with("rule", rule)
}

/// Turns validation errors into a refusal that names the first invalid field.
pub fn invalid_fields(errors: ValidationErrors) -> Refusal {
    fn first(errors: ValidationErrors) -> Option<(String, String)> {
        let (field, kind) = errors.0.into_iter().min_by(|a, b| a.0.cmp(&b.0))?;
        let within =
            |outer, inner| first(inner).map(|(field, rule)| (format!("{outer}.{field}"), rule));
        match kind {
            ValidationErrorsKind::Struct(inner) => within(field.into_owned(), *inner),
            ValidationErrorsKind::List(items) => {
                let (index, inner) = items.into_iter().next()?;
                within(format!("{field}[{index}]"), *inner)
            }
            ValidationErrorsKind::Field(faults) => {
                let fault = faults.first()?;
                let bound = |name| fault.params.get(name).and_then(Value::as_u64).unwrap_or(0);
                let length =
                    || format!("must have {} to {} characters", bound("min"), bound("max"));
                Some((
                    field.into(),
                    fault.message.as_ref().map_or_else(length, ToString::to_string),
                ))
            }
        }
    }
    let (field, rule) = first(errors).unwrap_or_default();
    invalid_field(&field, &rule)
}

/// A validator for names, which must be visible when they are displayed.
pub fn not_blank(text: &str) -> Result<(), ValidationError> {
    let blank = || ValidationError::new("blank").with_message("cannot be blank".into());
    (!text.trim().is_empty()).then_some(()).ok_or_else(blank)
}
