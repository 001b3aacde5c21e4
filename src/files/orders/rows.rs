//! Gathers a file's rows into orders, and notes what it had to assume.

use std::collections::{BTreeMap, HashMap};

use chrono_tz::Tz;
use rust_decimal::Decimal;

use super::{
    amounts::OrderAmounts,
    columns::{OrderColumns, OrderField, OrderField::*},
};
use crate::{
    domain::{
        Time,
        leaders::{
            orders::{self, Item, NOON, OrderFile, OrderKey, OrderLine},
            signal::Signal,
        },
    },
    files::{
        ImportError, date,
        problem::{Cure, Remark, quoted},
        record::ReadContext,
        table::{Cell, Row},
        values, words,
    },
};

const MAX_LINES: usize = 2_000_000;
/// Bounds each number and each line's revenue, so that no sum of them can overflow.
const MAX_AMOUNT: i64 = 1_000_000_000_000;
const DECIMALS: u32 = 6;
/// Every other status is a sale, `pending` too.
const VOID: &str = "refunded|voided|expired|cancelled|canceled|failed";
const TIPS: &str = "tip|trinkgeld|pourboire|propina|mancia|fooi";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Assumption {
    Zone,
    Noon,
    Discount,
    Tax,
    Refund,
    Pending,
    OtherCurrency,
    Tip,
    Nameless,
    Repeated,
}

#[derive(Default)]
struct OpenOrder {
    /// With whether the file gave a time of day.
    at: Option<(Time, bool)>,
    first_line: u32,
    is_void: bool,
    currency: Option<String>,
    amounts: OrderAmounts,
    lines: Vec<OrderLine>,
}

pub struct OrderReader<'a> {
    columns: &'a OrderColumns,
    context: &'a mut ReadContext,
    items: HashMap<Item, usize>,
    orders: Vec<OpenOrder>,
    by_name: HashMap<String, usize>,
    /// The order of the row before.
    last: Option<usize>,
    lines: usize,
    assumed: BTreeMap<Assumption, usize>,
}

impl<'a> OrderReader<'a> {
    pub fn new(columns: &'a OrderColumns, context: &'a mut ReadContext) -> Self {
        let (items, orders, by_name, assumed) = Default::default();
        Self { columns, context, items, orders, by_name, last: None, lines: 0, assumed }
    }

    pub fn add(&mut self, row: &Row) -> Result<(), ImportError> {
        self.lines += 1;
        if self.lines > MAX_LINES {
            return Err(ImportError::TooLarge(format!(
                "The file has more than {MAX_LINES} lines of orders. Import it in parts."
            )));
        }
        let (last_filled, header) =
            (row.cells().next_back().map(|(column, _)| column), &self.columns.header);
        if row.unclosed_quote {
            self.context.problems.add(
                row.line,
                None,
                "a quote is never closed; close it, or take it out",
            );
        } else if last_filled >= header.width && header.width.is_some() {
            self.context.problems.add(row.line, None, "the row has more cells than the header; put quotes around those that hold the separator");
        } else if !row.has_same_text(header) {
            self.add_line(row);
        }
        Ok(())
    }

    fn add_line(&mut self, row: &Row) {
        let cell = |field| self.columns.cell(row, field);
        let name = cell(Product).and_then(|it| values::text(it).ok());
        let item = Item {
            sku: cell(Sku).and_then(values::code).map(Into::into),
            name: name.map(Into::into),
        };
        let is_tip = item.sku.is_none() && name.is_some_and(|name| words::is_one_of(name, TIPS));
        let is_nameless = item.sku.is_none() && name.is_none();
        if is_nameless && cell(Order).is_none() {
            return self.assume(Assumption::Nameless);
        }
        let Some(index) = self.order_of(row) else { return };
        let (amounts, discount) = self.amounts(row);
        let count = self.items.len();
        let line =
            OrderLine { item: *self.items.entry(item).or_insert(count), line: row.line, amounts };

        // Where two exports were joined, an order that is in both starts again.
        let (order, comes_again) =
            (&mut self.orders[index], self.last.replace(index) != Some(index));
        let is_head = self.columns.is_shopify && self.columns.cell(row, Status).is_some();
        let is_first_line =
            |first: &OrderLine| (first.item, first.amounts) == (line.item, line.amounts);
        if comes_again && is_head && order.lines.first().is_some_and(is_first_line) {
            *order =
                OpenOrder { at: order.at, first_line: order.first_line, ..OpenOrder::default() };
            self.assume(Assumption::Repeated);
        }
        self.read_head(row, index);
        let order = &mut self.orders[index];
        order.amounts.line_discounts += discount;
        if is_tip {
            order.amounts.tips += amounts[1].unwrap_or_default();
            self.assume(Assumption::Tip);
        } else if is_nameless {
            self.assume(Assumption::Nameless);
        } else {
            order.lines.reserve_exact(usize::from(order.lines.is_empty()));
            order.lines.push(line);
        }
    }

    /// Without a column for the order, the rows of one time count as one.
    fn order_of(&mut self, row: &Row) -> Option<usize> {
        let named = self
            .columns
            .cell(row, Order)
            .map(|cell| values::trim_number(cell.text).trim_start_matches('#'));
        let continues =
            named.is_none() && self.columns.has(Order) && self.columns.cell(row, Date).is_none();
        if let Some(last) = self.last.filter(|_| continues) {
            return Some(last);
        }
        let at = named.is_none().then(|| self.time(row));
        let name = match (named, at) {
            (Some(name), _) => format!("#{name}"),
            (None, at) => at??.0.timestamp_micros().to_string(),
        };
        Some(*self.by_name.entry(name).or_insert_with(|| {
            self.orders.push(OpenOrder {
                at: at.flatten(),
                first_line: row.line,
                ..OpenOrder::default()
            });
            self.orders.len() - 1
        }))
    }

    /// Reads the cells that belong to the whole order, from whichever of its rows has them.
    fn read_head(&mut self, row: &Row, index: usize) {
        let (columns, mut order) = (self.columns, std::mem::take(&mut self.orders[index]));
        if order.at.is_none() && columns.cell(row, Date).is_some() {
            // A date that cannot be read has its error by now, and needs no second one.
            order.at = self.time(row).or(Some((Time::UNIX_EPOCH, true)));
        }
        let status =
            columns.cell(row, Status).filter(|_| columns.has(Order)).map_or("", |cell| cell.text);
        order.is_void |= words::is_one_of(status, VOID) || columns.cell(row, Cancelled).is_some();
        if order.lines.is_empty() && words::is_one_of(status, "pending") && !order.is_void {
            self.assume(Assumption::Pending);
        }
        order.currency =
            order.currency.or_else(|| values::currency(columns.cell(row, Currency)?).ok());
        let OrderAmounts { subtotal, discount, shipping, taxes, total, refunded, .. } =
            &mut order.amounts;
        for (field, amount) in [(Subtotal, subtotal), (Total, total)] {
            *amount = self.number(row, field).or(*amount);
        }
        for (field, amount) in
            [(Discount, discount), (Shipping, shipping), (Taxes, taxes), (Refunded, refunded)]
        {
            *amount = self.number(row, field).map_or(*amount, |it| it.abs());
        }
        self.orders[index] = order;
    }

    /// Returns the line's units and its revenue after its own discount, and that discount.
    fn amounts(&mut self, row: &Row) -> ([Option<Decimal>; 2], Decimal) {
        if self.columns.has(Quantity) && self.columns.cell(row, Quantity).is_none() {
            self.fault(row, Quantity, "the line has no quantity; enter one".into());
        }
        let (units, discount) =
            (self.number(row, Quantity), self.number(row, LineDiscount).unwrap_or_default().abs());
        let revenue = self
            .number(row, Revenue)
            .or_else(|| Some((units? * self.number(row, Price)?).round_dp(DECIMALS) - discount));
        if revenue.is_some_and(|it| it.abs() >= MAX_AMOUNT.into()) {
            self.fault(row, Price, "the line comes to more than any sale could; correct it".into());
            return ([None; 2], discount);
        }
        ([units, revenue], discount)
    }

    fn number(&mut self, row: &Row, field: OrderField) -> Option<Decimal> {
        let cell = self.columns.cell(row, field)?;
        let text = cell.text.trim_matches('\'');
        let unsigned =
            text.strip_prefix(['-', '−']).or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
        let currency = self.columns.cell(row, Currency).map(|cell| cell.text);
        let read =
            self.context.prices.read(Cell { text: unsigned.unwrap_or(text), ..cell }, currency);
        let cause = match read.map(|price| price.amount.round_dp(DECIMALS)) {
            Ok(amount) if amount < MAX_AMOUNT.into() => {
                return Some(if unsigned.is_some() { -amount } else { amount });
            }
            Ok(_) => format!("{} is more than any sale could be; correct it", quoted(text)).into(),
            Err(remark) if remark.cure.is_some() => remark,
            Err(_) => format!("{} is not a number; write it like 2 or 29.90", quoted(text)).into(),
        };
        self.fault(row, field, cause);
        None
    }

    fn time(&mut self, row: &Row) -> Option<(Time, bool)> {
        let text = self.columns.cell(row, Date).map_or("", |cell| cell.text);
        let (stated, has_time) = (date::with_offset(text), text.contains(':'));
        let times = stated.map_or_else(|| self.context.dates.read(text, NOON), |time| vec![time]);
        let cause = match times[..] {
            [at] if Signal::times(self.context.dates.now).contains(&at) => {
                if stated.is_none() {
                    self.assume(if has_time { Assumption::Zone } else { Assumption::Noon });
                }
                return Some((Time::from_timestamp_micros(at.timestamp_micros())?, has_time));
            }
            [_] => format!("{} is in the future, or before 1970; correct it", quoted(text)).into(),
            [] if text.is_empty() => NO_DATE.into(),
            [] => format!("{} is not a date; write it like 2026-12-05 14:30", quoted(text)).into(),
            _ => Cure::DateOrder.remark(
                format!("{} may have the day or the month first; choose which", quoted(text)),
                " with --date-order day or month",
            ),
        };
        self.fault(row, Date, cause);
        None
    }

    fn fault(&mut self, row: &Row, field: OrderField, cause: Remark) {
        self.context.problems.add(row.line, self.columns.header_of(field), cause);
    }

    fn assume(&mut self, assumption: Assumption) {
        *self.assumed.entry(assumption).or_default() += 1;
    }

    /// Also returns what was assumed, as sentences.
    pub fn finish(mut self, zone: Tz) -> (OrderFile, Vec<String>) {
        let mut currencies = BTreeMap::<_, usize>::new();
        for currency in self.orders.iter().filter_map(|order| order.currency.as_deref()) {
            *currencies.entry(currency).or_default() += 1;
        }
        let currency =
            currencies.into_iter().max_by_key(|(_, count)| *count).map(|(it, _)| it.to_owned());

        let mut orders = Vec::with_capacity(self.orders.len());
        for (name, index) in std::mem::take(&mut self.by_name) {
            let order = std::mem::take(&mut self.orders[index]);
            orders.extend(self.close(&name, order, &currency));
        }
        orders.sort_unstable_by(|a, b| (a.at, &a.key.0).cmp(&(b.at, &b.key.0)));
        let mut items = Vec::from_iter(self.items);
        items.sort_unstable_by_key(|(_, index)| *index);
        let items = items.into_iter().map(|(item, _)| item).collect();

        let currency = currency.unwrap_or_default();
        let mut notes = Vec::from_iter(
            self.assumed
                .iter()
                .map(|(it, count)| format!("{}: {count}.", it.describe(zone, &currency))),
        );
        let (has_units, has_prices) =
            (self.columns.has(Quantity), self.columns.has(Revenue) || self.columns.has(Price));
        notes.extend(
            (!has_units).then(|| "No column gives quantities, so only revenue is counted.".into()),
        );
        notes.extend(
            (!has_prices).then(|| "No column gives revenue, so only units are counted.".into()),
        );
        (OrderFile { items, orders, only_falls: self.columns.is_shopify }, notes)
    }

    fn close(
        &mut self,
        name: &str,
        order: OpenOrder,
        main_currency: &Option<String>,
    ) -> Option<orders::Order> {
        let OpenOrder { at, first_line, is_void, currency, amounts, mut lines } = order;
        let Some((at, has_time)) = at else {
            self.context.problems.add(first_line, self.columns.header_of(Date), NO_DATE);
            return None;
        };
        let (is_void, is_foreign) = (
            is_void || amounts.is_wholly_refunded(),
            currency.is_some() && currency != *main_currency,
        );
        for (applies, assumption) in [
            (amounts.discount > amounts.line_discounts, Assumption::Discount),
            (amounts.prices_include_tax(), Assumption::Tax),
            (!amounts.refunded.is_zero(), Assumption::Refund),
            (is_foreign, Assumption::OtherCurrency),
        ] {
            if applies && !is_void {
                self.assume(assumption);
            }
        }
        if is_foreign {
            lines.iter_mut().for_each(|line| line.amounts[1] = None);
        } else if self.columns.is_shopify {
            amounts.share_out(&mut lines);
        }
        Some(orders::Order { key: OrderKey::new(name, has_time), at, is_void, lines })
    }
}

const NO_DATE: &str = "the sale has no date; enter one, or take the row out";

impl Assumption {
    fn describe(self, zone: Tz, currency: &str) -> String {
        match self {
            Self::Zone => return format!("Times without a time zone, taken to be in {zone}"),
            Self::OtherCurrency => return format!("Orders in another currency than {currency}, which count as units but not as revenue"),
            Self::Noon => "Dates without a time of day, which count at noon and so are of no use to a test",
            Self::Discount => "Orders whose discount was shared among their lines by value",
            Self::Tax => "Orders whose prices include tax, which was taken out of their revenue",
            Self::Refund => "Orders refunded in part, which lowers their lines' revenue by value and leaves their units",
            Self::Pending => "Orders with a pending payment, which count as sales",
            Self::Tip => "Tips left out",
            Self::Nameless => "Lines left out, as they name no product",
            Self::Repeated => "Orders that are in the file twice, and count once",
        }
        .into()
    }
}
