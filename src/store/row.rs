//! Maps result rows to Rust values.
//!
//! A query returns [`Rows`], whose methods read any [`FromRow`] type: a single column, a struct that
//! is listed in [`from_row!`], or a tuple of those. Single columns are taken by position from the
//! left, and a struct's by name, so `SELECT category, {MEMBER}` reads as `(CategoryId, Member)`.
//!
//! This is a macro and not a derive so that the types in `domain` need not depend on Postgres.

use std::{error::Error, fmt::Display, ops::Deref};

use tokio_postgres::{
    Row,
    row::RowIndex,
    types::{FromSql, FromSqlOwned, Type},
};

use super::{Result, param::Typed};

/// The result of a query.
#[derive(Default)]
pub struct Rows(pub Vec<Row>);

impl Rows {
    pub fn all<T: FromRow>(&self) -> Result<Vec<T>> {
        self.map(T::from_row)
    }

    /// Reads the rows into a set or a map.
    pub fn collect<C: IntoIterator<Item: FromRow> + FromIterator<C::Item>>(&self) -> Result<C> {
        self.all().map(C::from_iter)
    }

    /// Reads the first row. Panics if there is none.
    pub fn one<T: FromRow>(&self) -> Result<T> {
        T::from_row(&self[0])
    }

    /// Reads the last row, if there is one.
    pub fn optional<T: FromRow>(&self) -> Result<Option<T>> {
        self.last().map(T::from_row).transpose()
    }

    pub fn map<T>(&self, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        // Collecting into a `Result` would not allocate the whole vector at once.
        let mut values = Vec::with_capacity(self.len());
        for row in self.iter() {
            values.push(read(row)?);
        }
        Ok(values)
    }

    /// Drops the rows in which this column is null.
    pub fn having(mut self, column: &str) -> Self {
        self.0.retain(|row| !is_null(row, column));
        self
    }
}

impl Deref for Rows {
    type Target = [Row];

    fn deref(&self) -> &[Row] {
        &self.0
    }
}

/// A value that is read from one column.
pub trait Column: Sized {
    fn get(row: &Row, column: impl RowIndex + Display) -> Result<Self>;
}

impl<T: Typed + FromSqlOwned> Column for T {
    fn get(row: &Row, column: impl RowIndex + Display) -> Result<Self> {
        Ok(row.try_get(column)?)
    }
}

/// Reads a `bigint`, such as a count or a rank.
impl Column for usize {
    fn get(row: &Row, column: impl RowIndex + Display) -> Result<Self> {
        Ok(i64::get(row, column)? as usize)
    }
}

/// A value that is read from one row.
pub trait FromRow: Sized {
    /// How many columns it takes by position. A struct that finds its columns by name takes none.
    const WIDTH: usize = 0;

    fn from_columns(row: &Row, first: usize) -> Result<Self>;

    fn from_row(row: &Row) -> Result<Self> {
        Self::from_columns(row, 0)
    }
}

impl<T: Column> FromRow for T {
    const WIDTH: usize = 1;

    fn from_columns(row: &Row, first: usize) -> Result<Self> {
        T::get(row, first)
    }
}

macro_rules! tuples {
    ($(($($T:ident),+))+) => {$(
        impl<$($T: FromRow),+> FromRow for ($($T,)+) {
            const WIDTH: usize = 0 $(+ $T::WIDTH)+;

            fn from_columns(row: &Row, mut next: usize) -> Result<Self> {
                let mut take = |width| { next += width; next - width };
                Ok(($($T::from_columns(row, take($T::WIDTH))?,)+))
            }
        }
    )+};
}
tuples! { (A, B) (A, B, C) (A, B, C, D) (A, B, C, D, E) }

/// Implements [`FromRow`] for a struct, given all of its fields. Each is one of:
///
/// - `name`: the column of that name;
/// - `name: "other"`: a column of another name;
/// - `name: json`: a JSON column, deserialized;
/// - `name: or_default`: a column in which null means the default value;
/// - `name: Type`: a nested struct, from the same row;
/// - `name = expression`, which sees the earlier fields, and the row if the call starts with `|row|`.
macro_rules! from_row {
    ($type:ident $fields:tt) => { from_row! { |row| $type $fields } };
    (|$row:ident| $type:ident { $($field:ident $(: $how:tt)? $(= $value:expr)?),+ $(,)? }) => {
        impl $crate::store::row::FromRow for $type {
            fn from_columns($row: &tokio_postgres::Row, _: usize) -> $crate::store::Result<Self> {
                $(let $field = from_row!(@ $row, stringify!($field), $($how)? $(= $value)?);)+
                Ok(Self { $($field),+ })
            }
        }
    };
    (@ $row:ident, $name:expr,) => { $crate::store::row::Column::get($row, $name)? };
    (@ $row:ident, $name:expr, = $value:expr) => { $value };
    (@ $row:ident, $name:expr, json) => { $row.try_get::<_, tokio_postgres::types::Json<_>>($name)?.0 };
    (@ $row:ident, $name:expr, or_default) => { $row.try_get::<_, Option<_>>($name)?.unwrap_or_default() };
    (@ $row:ident, $name:expr, $nested:ident) => { <$nested as $crate::store::row::FromRow>::from_row($row)? };
    (@ $row:ident, $name:expr, $column:literal) => { from_row!(@ $row, $column,) };
}
pub(super) use from_row;

/// Tests a column of any type for null, without decoding it.
pub fn is_null(row: &Row, column: &str) -> bool {
    struct Any;
    impl FromSql<'_> for Any {
        fn from_sql(_: &Type, _: &[u8]) -> Result<Self, Box<dyn Error + Sync + Send>> {
            Ok(Self)
        }

        fn accepts(_: &Type) -> bool {
            true
        }
    }
    row.get::<_, Option<Any>>(column).is_none()
}
