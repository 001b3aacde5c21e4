//! Errors that are reported to the caller, each with a stable code.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use validator::{ValidationError, ValidationErrors, ValidationErrorsKind};

use crate::secret;

/// Why something was refused. Facts such as `product`, `actor` and `at` come beside these fields,
/// and `names` has the names for the ids in `product`, `category`, `categories` and `plan`.
#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize, ToSchema)]
#[error("{detail}")]
pub struct Refusal {
    pub code: Code,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub cause: Option<RefusalCause>,
    /// The cause in English, and what to do about it.
    pub detail: String,
    #[serde(flatten)]
    #[schema(value_type = std::collections::HashMap<String, Value>)]
    pub facts: Map<String, Value>,
}

/// The stable name of a kind of refusal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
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

/// Tells apart the refusals that share a code, where a person can meet them in the back office.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RefusalCause {
    Missing,
    MissingDependency,
    NotInCategory,
    NoSuchVersion,
    NoRecipe,
    NotACollection,
    InvalidId,
    InvalidEmail,
    NeedsName,
    WrongLength,
    OutOfRange,
    TimePassed,
    TimeInFuture,
    EndsBeforeStart,
    TooMany,
    TooOld,
    OrderedByPlan,
    OrdersAfterRestore,
    NotYetCreated,
    SomeInConflict,
    AlreadyUndone,
    CategoryDeleted,
    ProductDeleted,
    ProductsAdded,
    NewerRelease,
    NotRunning,
    NotATest,
    TestNeedsEnd,
    TooFewPeriods,
    TestOverlap,
    TestSwitch,
    WrongPassword,
    NoPassword,
    NeedsSignIn,
    NeedsRole,
    OtherCategory,
    ShopWide,
    NotADraft,
    NeedsApproval,
    NotSubmitted,
    OwnWork,
    LostRights,
    CrossSite,
    UsedLink,
    ReservedName,
    LastAdmin,
    OwnAccount,
    UnreadableFile,
    WrongEncoding,
    InvalidRows,
    OrdersFile,
    ShopSetup,
    ShopFault,
    RedisUnavailable,
}

impl Code {
    pub fn because(self, detail: impl Into<String>) -> Refusal {
        let detail = secret::blanked(&detail.into());
        Refusal { code: self, cause: None, detail, facts: Map::new() }
    }
}

impl Refusal {
    /// Adds a fact. It may repeat the caller's input, so secrets are blanked as in the detail.
    pub fn with(mut self, name: &str, fact: impl Serialize) -> Self {
        let json = secret::blanked(&serde_json::json!(fact).to_string());
        self.facts.insert(name.into(), serde_json::from_str(&json).unwrap_or_default());
        self
    }

    /// Whether its facts have ids that `names` could name.
    /// The detail, with each id that has one of the `names` replaced by it.
    pub fn detail_with_names(&self) -> String {
        let Some(Value::Object(names)) = self.facts.get("names") else {
            return self.detail.clone();
        };
        let of_facts =
            names.iter().filter_map(|(fact, name)| Some((self.facts.get(fact)?.as_str()?, name)));
        let listed = names.get("categories").and_then(Value::as_object).into_iter().flatten();
        of_facts.chain(listed.map(|(id, name)| (id.as_str(), name))).fold(
            self.detail.clone(),
            |detail, (id, name)| {
                detail.replace(&format!("{id:?}"), &format!("“{}”", name.as_str().unwrap_or(id)))
            },
        )
    }

    pub fn has_ids(&self) -> bool {
        ["product", "category", "categories", "plan"].iter().any(|id| self.facts.contains_key(*id))
    }
}

/// Makes a [`Refusal`] from a [`Code`], an optional [`RefusalCause`], optional facts, and the detail
/// as `format!` takes it: `refusal!(Conflict::LastAdmin { name } => "{name:?} is the last admin")`.
macro_rules! refusal {
    ($code:ident, $($detail:tt)+) => { $crate::refusal::Code::$code.because(format!($($detail)+)) };
    ($code:ident $(::$cause:ident)? $({ $($fact:ident $(: $value:expr)?),* $(,)? })? => $($detail:tt)+) => {
        $crate::refusal::Refusal {
            $(cause: Some($crate::refusal::RefusalCause::$cause),)?
            ..$crate::refusal::Code::$code.because(format!($($detail)+))
        }
        $($(.with(stringify!($fact), { $(let $fact = &$value;)? serde_json::json!($fact) }))*)?
    };
}

/// Returns early with a [`refusal!`].
macro_rules! refuse {
    ($($refusal:tt)+) => { return Err($crate::refusal::refusal!($($refusal)+).into()) };
}
pub(crate) use refusal;
pub(crate) use refuse;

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
    refusal!(InvalidInput { field, rule } => "{field}: {rule}")
}

/// A validator for names, which must be visible when they are displayed.
pub fn not_blank(text: &str) -> Result<(), ValidationError> {
    let blank = || ValidationError::new("blank").with_message("cannot be blank".into());
    (!text.trim().is_empty()).then_some(()).ok_or_else(blank)
}
