//! The lift that a test's pairs of periods show, and its interval.
//!
//! Take a lift out of the periods that were on. If it is the true one, each pair's difference is as likely to
//! have the other sign, since a coin chose which period was on. The interval has every lift that such a
//! sign-flip test does not reject. It assumes nothing about how sales are distributed.

/// With fewer, even the most one-sided result has a chance of over 5%.
pub const MIN_PAIRS: usize = 6;
const SIGNIFICANCE: f64 = 0.05;
/// Up to this many pairs, every way that the coins could have fallen is tried. Beyond, Student's t is as good.
const MAX_ENUMERATED: usize = 12;
/// A pair's difference counts for at most this many standard deviations, so that no one sale or huge order decides.
const HUBER_LIMIT: f64 = 2.0;
/// The median distance of a normal variable from its mean, in standard deviations.
const NORMAL_MEDIAN_DEVIATION: f64 = 0.6745;
/// The search covers ratios from e^-12 to e^12, to about eight digits.
const MAX_LOG_RATIO: f64 = 12.0;
const BISECTIONS: usize = 32;

#[derive(Debug, Clone, Copy)]
pub struct Measure {
    pub total: f64,
    /// What such a span usually sells, in any unit. It must be positive.
    pub usual: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct Pair {
    pub on: Measure,
    pub off: Measure,
}

/// Lifts, where 0.05 is 5% more. Each is at least -1, and may be infinite.
#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    pub lift: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// Returns `None` if nothing was sold.
    pub fn of(pairs: &[Pair]) -> Option<Self> {
        if !pairs.iter().any(|pair| pair.on.total > 0.0 || pair.off.total > 0.0) {
            return None;
        }
        let is_rejected = |ratio, side: f64| {
            let scores = scores(pairs, ratio);
            side * scores.iter().sum::<f64>() > 0.0 && is_significant(&scores)
        };
        Some(Self {
            lift: bisect(|ratio| scores(pairs, ratio).iter().sum::<f64>() > 0.0)[1],
            low: bisect(|ratio| is_rejected(ratio, 1.0))[0],
            high: bisect(|ratio| !is_rejected(ratio, -1.0))[1],
        })
    }
}

/// The two lifts between which ratios stop being too small. It tries no lift first, so both are on one side of that.
fn bisect(is_too_small: impl Fn(f64) -> bool) -> [f64; 2] {
    let [mut below, mut above] = [-MAX_LOG_RATIO, MAX_LOG_RATIO];
    for _ in 0..BISECTIONS {
        let middle = below.midpoint(above);
        *(if is_too_small(middle.exp()) { &mut below } else { &mut above }) = middle;
    }
    match [below, above] {
        _ if below == -MAX_LOG_RATIO => [-1.0; 2],
        _ if above == MAX_LOG_RATIO => [f64::INFINITY; 2],
        ends => ends.map(f64::exp_m1),
    }
}

/// How much more than its usual share each period that was on has sold, once divided by `ratio`. Ties are left out.
fn scores(pairs: &[Pair], ratio: f64) -> Vec<f64> {
    let standardized = |Pair { on, off }: &Pair| {
        let (own, share) = (on.total.max(0.0) / ratio, on.usual / (on.usual + off.usual));
        let both = own + off.total.max(0.0);
        let (excess, spread) = (own - both * share, (both * share * (1.0 - share)).sqrt());
        (excess.abs() > both * 1e-12).then_some((excess / spread, spread))
    };
    let differences = Vec::from_iter(pairs.iter().filter_map(standardized));
    let mut sizes = Vec::from_iter(differences.iter().map(|(difference, _)| difference.abs()));
    if sizes.is_empty() {
        return sizes;
    }
    let median = *sizes.select_nth_unstable_by(differences.len() / 2, f64::total_cmp).1;
    let limit = HUBER_LIMIT * median / NORMAL_MEDIAN_DEVIATION;
    differences
        .iter()
        .map(|(difference, spread)| difference.clamp(-limit, limit) * spread)
        .collect()
}

/// Whether random signs would seldom give these scores a sum so far from 0.
fn is_significant(scores: &[f64]) -> bool {
    let sum = scores.iter().sum::<f64>();
    if scores.len() > MAX_ENUMERATED {
        let (count, squares) = (scores.len() as f64, scores.iter().map(|it| it * it).sum::<f64>());
        let limit = critical_value(scores.len()).powi(2);
        return sum * sum * (count - 1.0 + limit) > limit * count * squares;
    }
    let mut sums = vec![sum];
    for score in scores {
        sums.extend(Vec::from_iter(sums.iter().map(|sum| sum - 2.0 * score)));
    }
    let as_far = sums.iter().filter(|other| other.abs() >= sum.abs() * (1.0 - 1e-9)).count();
    as_far as f64 <= SIGNIFICANCE * sums.len() as f64
}

/// The 97.5th percentile of Student's t for the mean of this many pairs, by Fisher's expansion.
pub(super) fn critical_value(pairs: usize) -> f64 {
    let freedom = pairs as f64 - 1.0;
    1.96 + 2.372 / freedom + 2.823 / freedom.powi(2) + 2.556 / freedom.powi(3)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(totals: &[(u32, u32)]) -> Option<Estimate> {
        let measure = |total: u32| Measure { total: total.into(), usual: 1.0 };
        let pair = |&(on, off): &(u32, u32)| Pair { on: measure(on), off: measure(off) };
        Estimate::of(&Vec::from_iter(totals.iter().map(pair)))
    }

    #[test]
    fn six_pairs_give_the_least_and_the_greatest_of_their_ratios() {
        let totals = [(11, 10), (12, 10), (13, 10), (13, 10), (14, 10), (15, 10)];
        let Estimate { lift, low, high } = estimate(&totals).unwrap();
        assert_eq!([lift, low, high].map(|it| (it * 1e4).round()), [3_000.0, 1_000.0, 5_000.0]);
        let Estimate { low, high, .. } = estimate(&totals[..MIN_PAIRS - 1]).unwrap();
        assert_eq!([low, high], [-1.0, f64::INFINITY]);
    }

    #[test]
    fn equal_or_missing_sales_are_no_verdict() {
        assert!(estimate(&[(0, 0); 20]).is_none());
        let Estimate { lift, low, high } = estimate(&[(7, 7); 20]).unwrap();
        assert!(lift == 0.0 && low <= 0.0 && high >= 0.0, "{low} to {high}");
        assert_eq!(estimate(&[(0, 7); 20]).unwrap().high, -1.0);
        assert_eq!(estimate(&[(7, 0); 20]).unwrap().low, f64::INFINITY);
    }
}
