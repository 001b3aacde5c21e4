//! What a row's product or variant costs today, and whether it can be bought.

use chrono::NaiveTime;
use rust_decimal::{Decimal, RoundingStrategy};

use super::{Field, notes::Note, record::Record, values, words};
use crate::domain::Time;

const END_OF_DAY: NaiveTime = NaiveTime::from_hms_opt(23, 59, 59).unwrap();

/// A row's prices and stock as it states them, before anything is taken over from its product.
#[derive(Debug, Clone, Copy, Default)]
pub struct Offer {
    regular: Option<Decimal>,
    /// The sale, if it is on today.
    sale: Option<Sale>,
    compare_at: Option<Decimal>,
    surcharge: Decimal,
    pub in_stock: Option<bool>,
    /// Whether `in_stock` applies to all of a product's variants, whatever their rows say.
    shares_stock: bool,
}

#[derive(Debug, Clone, Copy)]
enum Sale {
    Price(Decimal),
    AmountOff(Decimal),
    PercentOff(Decimal),
}

impl Offer {
    /// Completes a variant's offer from its product's, where its row gives only what differs.
    pub fn inherit(self, product: &Self) -> Self {
        let in_stock = match product.shares_stock {
            true => product.in_stock,
            false => self.in_stock.or(product.in_stock),
        };
        match self.regular {
            Some(_) => Self { in_stock, ..self },
            None => Self {
                regular: product.regular.map(|price| price.saturating_add(self.surcharge)),
                sale: self.sale.or(product.sale),
                compare_at: self.compare_at.or(product.compare_at),
                in_stock,
                ..self
            },
        }
    }

    /// The price to pay, and the higher one to compare it with.
    pub fn prices(&self) -> (Option<Decimal>, Option<Decimal>) {
        let reduced = self.sale.and_then(|sale| match sale {
            Sale::Price(price) => Some(price),
            Sale::AmountOff(amount) => self.regular?.checked_sub(amount),
            Sale::PercentOff(percent) => {
                let share = Decimal::ONE - percent / Decimal::ONE_HUNDRED;
                let exact = self.regular?.checked_mul(share)?;
                Some(exact.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero))
            }
        });
        let is_sale = |price: &Decimal| {
            *price > Decimal::ZERO && self.regular.is_none_or(|regular| *price < regular)
        };
        let price = reduced.filter(is_sale).or(self.regular);
        let is_higher = |other: &Decimal| price.is_some_and(|price| *other > price);
        (price, self.regular.filter(is_higher).or(self.compare_at.filter(is_higher)))
    }
}

impl Record<'_> {
    /// The row's offer, and its currency from either its own column or the price.
    pub fn offer(&mut self) -> (Offer, Option<String>) {
        let mut currency = self.get(Field::Currency, values::currency);
        let mut amount = |record: &mut Self, field| {
            let price = record.price(field, currency.as_deref())?;
            currency = currency.take().or(price.currency);
            Some(price.amount)
        };
        let regular = amount(self, Field::Price);
        let compare_at = amount(self, Field::CompareAtPrice);
        let mut reduction = |field| amount(self, field).filter(|amount| !amount.is_zero());
        let reductions =
            [Field::SalePrice, Field::AmountOff, Field::PercentOff].map(&mut reduction);
        let sale = match reductions {
            // A Magento bundle's special price is the share of its price that is left to pay.
            [Some(share), ..]
                if self.is(Field::Kind, "bundle") && self.layout.has(Field::StoreView) =>
            {
                Some(Sale::PercentOff(Decimal::ONE_HUNDRED - share))
            }
            [Some(price), ..] => Some(Sale::Price(price)),
            [_, Some(percent), _] if self.is(Field::DiscountMode, "percent") => {
                Some(Sale::PercentOff(percent))
            }
            [_, Some(amount), _] => Some(Sale::AmountOff(amount)),
            [.., percent] => percent.map(Sale::PercentOff),
        };
        let offer = Offer {
            regular,
            sale: sale.filter(|_| self.is_on_sale()),
            compare_at,
            surcharge: self.get(Field::Surcharge, values::signed_amount).unwrap_or_default(),
            in_stock: self.in_stock(regular.is_some()),
            shares_stock: self.is(Field::Tracker, "none|product|by product"),
        };
        (offer, currency)
    }

    fn in_stock(&mut self, has_price: bool) -> Option<bool> {
        if !self.layout.has(Field::Stock) {
            return None;
        }
        let is_untracked = match self.text(Field::Tracker) {
            Some(tracker) => {
                words::is_one_of(tracker, "none|0|n") && !self.is(Field::TrackerIsDefault, "1")
            }
            // An empty tracker means untracked in Shopify, but inherited in other formats.
            None => has_price && self.has_cell(Field::Tracker) && !self.layout.has(Field::Kind),
        };
        if is_untracked || self.get(Field::Backorder, values::allows_backorders) == Some(true) {
            return Some(true);
        }
        // A sheet may have a column for each place where products are stocked.
        let (mut has_stock, mut is_sold_out) = (None, None);
        for column in self.filled(Field::Stock) {
            if self.layout.is_negated(column) {
                is_sold_out = is_sold_out.max(self.parse(Field::Stock, column, values::sold_out));
            } else {
                has_stock = has_stock.max(self.parse(Field::Stock, column, values::in_stock));
            }
        }
        [has_stock, is_sold_out.map(|is_sold_out| !is_sold_out)].into_iter().flatten().min()
    }

    fn is_on_sale(&mut self) -> bool {
        if self.get(Field::OnSale, values::flag) == Some(false) {
            return false;
        }
        let period =
            self.raw(Field::SalePeriod).map(|text| text.split_once('/').unwrap_or((text, text)));
        let start = self.date(Field::SaleStart).or(period.map(|period| period.0));
        let end = self.date(Field::SaleEnd).or(period.map(|period| period.1));
        let now = self.context.dates.now;
        let has_begun =
            start.map_or(Ok(true), |it| self.test_date(it, NaiveTime::MIN, |it| it <= now));
        let is_over = end.map(|end| self.test_date(end, END_OF_DAY, |end| end < now));
        let note = match (has_begun, is_over) {
            (_, Some(Ok(true))) => return false,
            (Ok(true), None) => return true,
            (Ok(true), Some(Ok(false))) => Note::SaleWillEnd,
            (Ok(false), _) => Note::SaleNotStarted,
            (Err(note), _) | (_, Some(Err(note))) => note,
        };
        self.note(note);
        note == Note::SaleWillEnd
    }

    /// Tests a date, unless it is unreadable or could mean times that give different results.
    fn test_date(
        &mut self,
        date: &str,
        at: NaiveTime,
        test: impl Fn(Time) -> bool,
    ) -> Result<bool, Note> {
        let mut results = self.context.dates.read(date, at).into_iter().map(test);
        let first = results.next().ok_or(Note::UnreadableDate)?;
        results.all(|other| other == first).then_some(first).ok_or(Note::UnclearDate)
    }
}
