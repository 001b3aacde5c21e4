//! Shares out an order's discounts, tax and refunds among its lines, by their value.

use rust_decimal::Decimal;

use crate::domain::leaders::orders::OrderLine;

/// What Shopify's export says of a whole order.
#[derive(Debug, Clone, Copy, Default)]
pub struct OrderAmounts {
    /// The lines after all discounts.
    pub subtotal: Option<Decimal>,
    /// Includes the lines' own discounts, and any on shipping.
    pub discount: Decimal,
    pub shipping: Decimal,
    pub taxes: Decimal,
    pub total: Option<Decimal>,
    pub refunded: Decimal,
    /// These two are sums over its rows.
    pub line_discounts: Decimal,
    pub tips: Decimal,
}

impl OrderAmounts {
    pub fn is_wholly_refunded(&self) -> bool {
        self.refunded > Decimal::ZERO && self.total.is_some_and(|total| self.refunded >= total)
    }

    /// Whether these lines reach its subtotal, which they do not if rows were taken out of the file.
    pub fn is_reached_by(&self, lines: &[OrderLine]) -> bool {
        let listed: Decimal = lines.iter().filter_map(|line| line.amounts[1]).sum();
        self.subtotal.is_some_and(|subtotal| listed + self.tips >= subtotal)
    }

    /// The export does not say so, but then the total is reached without adding them.
    pub fn prices_include_tax(&self) -> bool {
        let Some((subtotal, total)) = self.subtotal.zip(self.total) else { return false };
        let is_total = |tips: Decimal| {
            (total - subtotal - self.shipping - tips).abs() * Decimal::TWO < self.taxes
        };
        let is_added = |tips: Decimal| total == subtotal + self.shipping + self.taxes + tips;
        let tips = [self.tips, Decimal::ZERO];
        tips.into_iter().any(is_total) && !tips.into_iter().any(is_added)
    }

    /// Lowers the lines' revenue to what the shop kept of it, without tax.
    pub fn share_out(&self, lines: &mut [OrderLine]) {
        let listed: Decimal = lines.iter().filter_map(|line| line.amounts[1]).sum();
        let by_discount = listed - (self.discount - self.line_discounts).max(Decimal::ZERO);
        let paid = match self.subtotal {
            Some(subtotal) if subtotal != by_discount + self.tips => subtotal,
            _ => by_discount,
        };
        let paid = paid.min(listed).max(Decimal::ZERO);
        let share = |part: Decimal, whole: Decimal| {
            part.checked_div(whole)
                .map_or(Decimal::ZERO, |it| it.clamp(Decimal::ZERO, Decimal::ONE))
        };
        // Shipping is taken to be taxed as the goods are, and a refund to be for goods.
        let tax = share(self.taxes, paid + self.shipping)
            * Decimal::from(u8::from(self.prices_include_tax()));
        let refund = share(
            self.refunded,
            self.total.map_or(paid, |total| total - self.shipping - self.tips),
        );
        let kept = share(paid, listed) * (Decimal::ONE - tax) * (Decimal::ONE - refund);
        if kept == Decimal::ONE {
            return;
        }
        // Rounding the running sum makes the lines add up to the order.
        let (mut sum, mut shared) = (Decimal::ZERO, Decimal::ZERO);
        for revenue in lines.iter_mut().filter_map(|line| line.amounts[1].as_mut()) {
            sum += *revenue;
            *revenue = (sum * kept).round_dp(listed.scale().max(2)) - shared;
            shared += *revenue;
        }
    }
}
