use rust_decimal::Decimal;

use super::remote::SoldLine;

const DECIMALS: u32 = 4;

/// Takes money that was refunded for no particular item off an order's lines, each by its share.
///
/// `gross` is what the items that were kept and the shipping come to, and `refunded` the part of that which was paid
/// back. Units stay sold unless all of it was.
pub fn spread(lines: &mut [SoldLine], gross: Decimal, refunded: Decimal) {
    let share = refunded.checked_div(gross).unwrap_or_default().clamp(Decimal::ZERO, Decimal::ONE);
    let kept = Decimal::ONE - share;
    for line in lines {
        line.revenue = (line.revenue * kept).round_dp(DECIMALS);
        if kept.round_dp(DECIMALS).is_zero() {
            (line.units, line.revenue) = (0, Decimal::ZERO);
        }
    }
}
