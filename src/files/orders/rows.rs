//! Gathers a file's rows into orders, and notes what it had to assume.

use std::collections::{BTreeMap, HashMap};

use chrono_tz::Tz;
use rust_decimal::Decimal;

use super::{
    amounts::OrderAmounts,
    columns::{OrderColumns, OrderField, OrderField::*},
    status::SaleStatus,
};
use crate::{
    domain::{
        Time,
        leaders::{
            orders::{self, Item, NOON, OrderFile, OrderKey, OrderLine, SaleTime},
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
const MAX_NAMED_STATUSES: usize = 10;
const TIPS: &str = "tip|trinkgeld|pourboire|propina|mancia|fooi";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Assumption {
    Zone,
    Noon,
    Discount,
    Tax,
    Refund,
    Pending,
    Sign,
    Tip,
    Nameless,
    Repeated,
}

#[derive(Default)]
struct OpenOrder {
    at: Option<SaleTime>,
    first_line: u32,
    /// Whether one of its rows says that it is no sale, and whether one says that it is.
    has_void: bool,
    has_sold: bool,
    currency: Option<u16>,
    amounts: OrderAmounts,
    lines: Vec<OrderLine>,
}

pub struct OrderReader<'a> {
    columns: &'a OrderColumns,
    context: &'a mut ReadContext,
    items: HashMap<Item, usize>,
    orders: Vec<OpenOrder>,
    by_key: HashMap<OrderKey, usize>,
    currencies: Vec<String>,
    /// The number in the cell that was read last may have had a currency beside it.
    cell_currency: Option<String>,
    unknown_statuses: BTreeMap<String, usize>,
    /// The order of the row before.
    last: Option<usize>,
    lines: usize,
    assumed: BTreeMap<Assumption, usize>,
}

impl<'a> OrderReader<'a> {
    pub fn new(columns: &'a OrderColumns, context: &'a mut ReadContext) -> Self {
        let (items, orders, by_key, currencies, unknown_statuses, assumed) = Default::default();
        Self {
            columns,
            context,
            items,
            orders,
            by_key,
            currencies,
            cell_currency: None,
            unknown_statuses,
            last: None,
            lines: 0,
            assumed,
        }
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
        let (count, currency) = (self.items.len(), self.currency(row));
        let item = *self.items.entry(item).or_insert(count);
        let is_return =
            !self.columns.is_shopify && amounts.iter().flatten().any(|it| *it < Decimal::ZERO);
        let mut line =
            OrderLine { item, line: row.line, amounts, currency, returned: None, is_void: false };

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
        if is_return {
            line.returned = self.time_of_return(row, index);
        }
        self.read_head(row, index, is_return);
        line.is_void = self.read_status(row, index, is_return);
        let order = &mut self.orders[index];
        order.currency = order.currency.or(currency);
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
        let key = match (named, at) {
            (Some(name), _) => OrderKey::named(name),
            (None, at) => OrderKey::unnamed(at??),
        };
        Some(*self.by_key.entry(key).or_insert_with(|| {
            self.orders.push(OpenOrder {
                at: at.flatten(),
                first_line: row.line,
                ..OpenOrder::default()
            });
            self.orders.len() - 1
        }))
    }

    /// A row without a date has that of its order, or of the return above it.
    fn time_of_return(&mut self, row: &Row, index: usize) -> Option<SaleTime> {
        if [Order, Date].iter().all(|&field| self.columns.cell(row, field).is_some()) {
            return self.time(row).or(Some(SaleTime::At(Time::UNIX_EPOCH)));
        }
        let order = &self.orders[index];
        order.lines.last().and_then(|line| line.returned).or(order.at)
    }

    /// Reads the cells that belong to the whole order, from whichever of its rows has them.
    fn read_head(&mut self, row: &Row, index: usize, is_return: bool) {
        let (columns, mut order) = (self.columns, std::mem::take(&mut self.orders[index]));
        if order.at.is_none() && !is_return && columns.cell(row, Date).is_some() {
            // A date that cannot be read has its error by now, and needs no second one.
            order.at = self.time(row).or(Some(SaleTime::At(Time::UNIX_EPOCH)));
        }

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

    /// Returns whether the row says that its line is no sale.
    fn read_status(&mut self, row: &Row, index: usize, is_return: bool) -> bool {
        let text = self.columns.cell(row, Status).map(|cell| cell.text);
        let status = text.and_then(SaleStatus::of);
        let is_void = self.columns.cell(row, Cancelled).is_some()
            || status == Some(SaleStatus::Cancelled)
            || status == Some(SaleStatus::Returned) && !is_return;
        let order = &mut self.orders[index];
        order.has_void |= is_void;
        order.has_sold |= text.is_some() && !is_void && !is_return;
        if status == Some(SaleStatus::Pending) && order.lines.is_empty() && !is_void {
            self.assume(Assumption::Pending);
        } else if let Some(text) = text.filter(|_| status.is_none() && !is_void) {
            *self.unknown_statuses.entry(quoted(text).to_string()).or_default() += 1;
        }
        is_void && !self.columns.is_shopify
    }

    /// Call it once the row's amounts have been read.
    fn currency(&mut self, row: &Row) -> Option<u16> {
        let stated = self.columns.cell(row, Currency).and_then(|cell| values::currency(cell).ok());
        let code = stated.or(self.cell_currency.take())?;
        let index = self.currencies.iter().position(|it| *it == code).unwrap_or_else(|| {
            self.currencies.push(code);
            self.currencies.len() - 1
        });
        index.try_into().ok()
    }

    /// Returns the line's units and its revenue after its own discount, and that discount.
    fn amounts(&mut self, row: &Row) -> ([Option<Decimal>; 2], Decimal) {
        self.cell_currency = None;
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
        let signs_differ = units.zip(revenue).is_some_and(|(units, revenue)| {
            units.min(revenue) < Decimal::ZERO && units.max(revenue) > Decimal::ZERO
        });
        if signs_differ && !self.columns.is_shopify {
            self.assume(Assumption::Sign);
            return ([units, revenue].map(|it| Some(-it?.abs())), discount);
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
        let amount = read.map(|price| {
            self.cell_currency = price.currency;
            price.amount.round_dp(DECIMALS)
        });
        let cause = match amount {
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

    fn time(&mut self, row: &Row) -> Option<SaleTime> {
        let text = self.columns.cell(row, Date).map_or("", |cell| cell.text);
        let (stated, has_time) = (date::with_offset(text), text.contains(':'));
        let times = stated.map_or_else(|| self.context.dates.read(text, NOON), |time| vec![time]);
        let cause = match times[..] {
            [at] if Signal::times(self.context.dates.now).contains(&at) => {
                if stated.is_none() {
                    self.assume(if has_time { Assumption::Zone } else { Assumption::Noon });
                }
                return Some(SaleTime::new(
                    Time::from_timestamp_micros(at.timestamp_micros())?,
                    !has_time,
                ));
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
        let mut orders = Vec::with_capacity(self.orders.len());
        for (key, index) in std::mem::take(&mut self.by_key) {
            let order = std::mem::take(&mut self.orders[index]);
            orders.extend(self.close(key, order));
        }
        orders.sort_unstable_by(|a, b| (a.at.time(), &a.key.0).cmp(&(b.at.time(), &b.key.0)));
        let mut items = Vec::from_iter(self.items);
        items.sort_unstable_by_key(|(_, index)| *index);
        let items = items.into_iter().map(|(item, _)| item).collect();

        let mut notes = Vec::from_iter(
            self.assumed.iter().map(|(it, count)| format!("{}: {count}.", it.describe(zone))),
        );
        notes.extend(self.unknown_statuses.iter().take(MAX_NAMED_STATUSES).map(|(status, count)| {
            format!("Rows with the unknown status {status}, which count as sales unless you change it to \"cancelled\": {count}.")
        }));
        let (has_units, has_prices) =
            (self.columns.has(Quantity), self.columns.has(Revenue) || self.columns.has(Price));
        notes.extend(
            (!has_units).then(|| "No column gives quantities, so only revenue is counted.".into()),
        );
        notes.extend(
            (!has_prices).then(|| "No column gives revenue, so only units are counted.".into()),
        );
        (OrderFile { items, orders, currencies: self.currencies }, notes)
    }

    fn close(&mut self, key: OrderKey, order: OpenOrder) -> Option<orders::Order> {
        let OpenOrder { at, first_line, has_void, has_sold, currency, amounts, mut lines } = order;
        let Some(at) = at.or_else(|| lines.iter().find_map(|line| line.returned)) else {
            self.context.problems.add(first_line, self.columns.header_of(Date), NO_DATE);
            return None;
        };
        // A sheet may give each line a status of its own.
        let is_shopify = self.columns.is_shopify;
        let is_void =
            has_void && (is_shopify || key.is_named() && !has_sold) || amounts.is_wholly_refunded();
        for (applies, assumption) in [
            (amounts.discount > amounts.line_discounts, Assumption::Discount),
            (amounts.prices_include_tax(), Assumption::Tax),
            (!amounts.refunded.is_zero(), Assumption::Refund),
        ] {
            if applies && !is_void {
                self.assume(assumption);
            }
        }
        if key.is_named() {
            lines.iter_mut().for_each(|line| line.currency = line.currency.or(currency));
        }
        let is_whole = is_shopify && (!self.columns.has(Subtotal) || amounts.is_reached_by(&lines));
        if is_shopify {
            amounts.share_out(&mut lines);
        }
        let refunded = is_shopify.then_some(amounts.refunded);
        Some(orders::Order { key, at, is_void, is_whole, refunded, lines })
    }
}

const NO_DATE: &str = "the sale has no date; enter one, or take the row out";

impl Assumption {
    fn describe(self, zone: Tz) -> String {
        match self {
            Self::Zone => return format!("Times without a time zone, taken to be in {zone}"),
            Self::Sign => "Lines with only one of quantity and revenue negative, which count as returns of both",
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
