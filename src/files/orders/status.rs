//! What the status of an order says about its sale.

use std::{collections::HashMap, sync::LazyLock};

use crate::files::words::normalize;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SaleStatus {
    Sold,
    /// A sale too.
    Pending,
    Cancelled,
    /// No sale, unless its row is the return itself.
    Returned,
}

const WORDS: [(SaleStatus, &str); 4] = [
    (
        SaleStatus::Sold,
        "paid|partially paid|partially refunded|authorized|complete|completed|processing|fulfilled|unfulfilled|\
         shipped|delivered|bezahlt|abgeschlossen|versendet|versandt|geliefert|in bearbeitung|payé|payée|\
         terminée|pagado|completado|pagato|completato|betaald",
    ),
    (SaleStatus::Pending, "pending|pending payment|on hold|unpaid|offen|ausstehend"),
    (
        SaleStatus::Cancelled,
        "voided|void|expired|cancelled|canceled|failed|declined|storniert|storno|abgebrochen|fehlgeschlagen|\
         annulé|annulée|cancelado|anulado|annullato|geannuleerd",
    ),
    (
        SaleStatus::Returned,
        "refunded|refund|returned|return|erstattet|rückerstattet|retourniert|retoure|remboursé|remboursée|\
         retourné|reembolsado|devuelto|rimborsato|reso|terugbetaald|geretourneerd",
    ),
];

static BY_WORD: LazyLock<HashMap<String, SaleStatus>> = LazyLock::new(|| {
    let words = WORDS
        .iter()
        .flat_map(|&(status, words)| words.split('|').map(move |it| (normalize(it), status)));
    words.collect()
});

impl SaleStatus {
    pub fn of(text: &str) -> Option<Self> {
        BY_WORD.get(&normalize(text.strip_prefix("wc-").unwrap_or(text))).copied()
    }
}
