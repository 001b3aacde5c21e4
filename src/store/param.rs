//! Maps the project's types to SQL's.
//!
//! Each parameter states its own type, so a statement takes one round trip and needs no session.

use bytes::BytesMut;
use chrono::NaiveDate;
use rust_decimal::Decimal;
use tokio_postgres::types::{FromSql, IsNull, Json, ToSql, Type, to_sql_checked};
use uuid::Uuid;

use super::{
    edit_history::{EditAction, EditedKind},
    outbox::DeliveryTarget,
};
use crate::{
    auth::{Role, record::AccessAction},
    domain::{
        Action, ActorKind, CategoryId, Condition, MarketId, MetricId, NewProducts, Position,
        Predecessor, ProductId, RecipeId, Score, SignalId, SoldOut, Source, Time, Version,
        history::chain::Hash, order::rules::Every, plan::PlanStatus,
    },
};

type BoxError = Box<dyn std::error::Error + Sync + Send>;

pub trait Param: ToSql + Sync {
    fn sql_type(&self) -> Type;
}

/// A parameter in wire format, for a deferred statement that outlives its values.
#[derive(Debug)]
pub struct EncodedParam(Type, Option<BytesMut>);

impl EncodedParam {
    pub fn of(param: &dyn Param) -> Self {
        let (sql_type, mut bytes) = (param.sql_type(), BytesMut::new());
        let is_null = param.to_sql_checked(&sql_type, &mut bytes).expect("it has that very type");
        Self(sql_type, matches!(is_null, IsNull::No).then_some(bytes))
    }

    pub fn size(&self) -> usize {
        self.1.as_ref().map_or(0, BytesMut::len)
    }
}

impl Param for EncodedParam {
    fn sql_type(&self) -> Type {
        self.0.clone()
    }
}

impl ToSql for EncodedParam {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, BoxError> {
        let Some(bytes) = &self.1 else { return Ok(IsNull::Yes) };
        out.extend_from_slice(bytes);
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

pub trait Typed {
    const TYPE: Type;
    const ARRAY: Type;
}

impl<T: Typed + ToSql + Sync> Param for T {
    fn sql_type(&self) -> Type {
        T::TYPE
    }
}

macro_rules! typed {
    ($([$($generics:tt)*] $rust:ty => $type:expr, $array:expr;)+) => {$(
        impl<$($generics)*> Typed for $rust {
            const TYPE: Type = $type;
            const ARRAY: Type = $array;
        }
    )+};
}

typed! {
    [] bool => Type::BOOL, Type::BOOL_ARRAY;
    [] i32 => Type::INT4, Type::INT4_ARRAY;
    [] i64 => Type::INT8, Type::INT8_ARRAY;
    [] f64 => Type::FLOAT8, Type::FLOAT8_ARRAY;
    [] str => Type::TEXT, Type::TEXT_ARRAY;
    [] String => Type::TEXT, Type::TEXT_ARRAY;
    [] [u8; 32] => Type::BYTEA, Type::BYTEA_ARRAY;
    [] Vec<u8> => Type::BYTEA, Type::BYTEA_ARRAY;
    [] Uuid => Type::UUID, Type::UUID_ARRAY;
    [] Time => Type::TIMESTAMPTZ, Type::TIMESTAMPTZ_ARRAY;
    [] NaiveDate => Type::DATE, Type::DATE_ARRAY;
    [] Decimal => Type::NUMERIC, Type::NUMERIC_ARRAY;
    [T] Json<T> => Type::JSONB, Type::JSONB_ARRAY;
    [T: Typed + ?Sized] &T => T::TYPE, T::ARRAY;
    [T: Typed] Option<T> => T::TYPE, T::ARRAY;
    [T: Typed] [T] => T::ARRAY, T::ARRAY;
    [T: Typed] Vec<T> => T::ARRAY, T::ARRAY;
}

/// Stores each type as a `$stored`, converting to it with `$write` and from it with `$read`.
macro_rules! stored_as {
    ($stored:ty, $write:expr, $read:expr; $($rust:ty),+) => {$(
        typed!([] $rust => <$stored>::TYPE, <$stored>::ARRAY;);

        impl ToSql for $rust {
            fn to_sql(&self, ty: &Type, out: &mut BytesMut) -> Result<IsNull, BoxError> {
                let write: for<'a> fn(&'a Self) -> &'a $stored = $write;
                write(self).to_sql(ty, out)
            }

            fn accepts(ty: &Type) -> bool {
                *ty == Self::TYPE
            }

            to_sql_checked!();
        }

        impl FromSql<'_> for $rust {
            fn from_sql(ty: &Type, raw: &[u8]) -> Result<Self, BoxError> {
                let read: fn(&Type, &[u8]) -> Result<Self, BoxError> = $read;
                read(ty, raw)
            }

            fn accepts(ty: &Type) -> bool {
                *ty == Self::TYPE
            }
        }
    )+};
}

stored_as!(i64, |n| &n.0, |ty, raw| i64::from_sql(ty, raw).map(Self); Version, Score);
stored_as!(i32, |n| &n.0, |ty, raw| i32::from_sql(ty, raw).map(Self); Position);
stored_as!(str, AsRef::as_ref, |_, raw| Ok(Self((!raw.is_empty()).then(|| Ok::<_, BoxError>(str::from_utf8(raw)?.parse()?)).transpose()?)); Predecessor);
stored_as!([u8; 32], |hash| &hash.0, |_, raw| Ok(Self(raw.try_into()?)); Hash);
stored_as!(
    str, AsRef::as_ref, |_, raw| Ok(str::from_utf8(raw)?.parse()?);
    ProductId, CategoryId, MarketId, MetricId, SignalId, Action, Source, NewProducts, SoldOut, Role, PlanStatus,
    RecipeId, Condition, Every, ActorKind, DeliveryTarget, AccessAction, EditAction, EditedKind
);
