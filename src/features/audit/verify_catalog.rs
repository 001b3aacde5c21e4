use std::pin::pin;

use futures_util::TryStreamExt;

use super::verify::{ChainError, Head};
use crate::{
    domain::{Hash, Version, catalog::history::CatalogChange, history::chain::LinesDigest},
    error::Result,
    store::{Db, catalog_history, skus},
};

/// Recomputes the catalog's hash chain and checks product rows against it. Returns its head and the first fault.
pub(super) async fn check(db: &Db, saved: Option<Head>) -> Result<(Head, ChainError)> {
    let mut walk = ChainVerifier {
        head: Head { version: Version(0), hash: Hash::default() },
        saved,
        open: None,
    };
    let mut batches = pin!(catalog_history::chain(db).await?);
    let mut finding = None;
    while let Some(links) = batches.try_next().await? {
        // Reading continues after a fault, because only reaching the end closes the cursor.
        finding = finding.or_else(|| links.into_iter().find_map(|link| walk.step(link)));
    }
    let finding = finding.or_else(|| walk.close());
    let head = walk.head;
    if finding.is_some() {
        return Ok((head, finding));
    }
    if saved.is_some_and(|saved| saved.version > head.version) {
        return Ok((head, Some((head.version.next(), "history is cut off here".into()))));
    }
    let what = match catalog_history::first_mismatch(db).await? {
        Some(product) => Some(format!("the row of {product:?} does not follow from its history")),
        None => skus::first_mismatch(db)
            .await?
            .map(|id| format!("the SKUs of {id:?} are not its variants'")),
    };
    Ok((head, what.map(|what| (head.version, what))))
}

struct ChainVerifier {
    head: Head,
    saved: Option<Head>,
    /// The change whose lines are being read, with its stored hash.
    open: Option<(CatalogChange, Hash, LinesDigest)>,
}

impl ChainVerifier {
    fn step(&mut self, link: catalog_history::Link) -> ChainError {
        let goes_on =
            self.open.as_ref().zip(link.as_ref()).is_some_and(|(open, link)| open.0 == link.0);
        if !goes_on && let finding @ Some(_) = self.close() {
            return finding;
        }
        let Some((change, hash, line)) = link else { return self.broken() };
        self.open.get_or_insert_with(|| (change, hash, LinesDigest::default())).2.add(&line);
        None
    }

    fn close(&mut self) -> ChainError {
        let (change, hash, lines) = self.open.take()?;
        let version = self.head.version.next();
        if change.version != version || change.hash(self.head.hash, lines) != hash {
            return self.broken();
        }
        self.head = Head { version, hash };
        let rewritten =
            self.saved.is_some_and(|saved| saved.version == version && saved.hash != hash);
        rewritten.then(|| {
            (version, "the chain up to here was rewritten after its head was saved".into())
        })
    }

    fn broken(&self) -> ChainError {
        Some((self.head.version.next(), "its record is missing, or does not match its hash".into()))
    }
}
