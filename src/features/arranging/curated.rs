//! The curated order, as the back office reads it.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    error::Result,
    features::paging::{self, Paging},
    mirror::view::{Point, View},
    ranking::{
        CategoryId, Lane, Member, Pin, Position, Product, ProductId, Score, SoldOut, Version,
    },
    refusal::{Refusal, refuse},
    service::Service,
    store::{
        Db,
        products::{self, Among},
    },
};

/// A page of a list with positions: from the cursor if there is one, else from `offset`.
pub struct Window {
    pub offset: usize,
    pub paging: Paging,
}

impl Window {
    pub fn offset(&self) -> Result<usize, Refusal> {
        Ok(self.paging.mark::<u32>()?.map_or(self.offset, |offset| offset as usize))
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct CuratedPage {
    pub version: Version,
    /// With `q`, how many match.
    pub total: usize,
    pub items: Vec<CuratedItem>,
    #[schema(required)]
    pub next: Option<String>,
}

/// In a past order, stock and publication are as they were; other details are today's.
#[derive(Debug, Serialize, ToSchema)]
pub struct CuratedItem {
    pub position: Position,
    #[serde(flatten)]
    pub product: Product,
    pub score: Score,
    pub pin: Option<Pin>,
    pub hidden: bool,
    pub hidden_until: Option<DateTime<Utc>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Standing {
    pub version: Version,
    #[serde(flatten)]
    pub item: CuratedItem,
    /// Null if shoppers do not see it.
    #[schema(required)]
    pub served_position: Option<Position>,
    /// Why its served position is not its curated one.
    pub reasons: Vec<Reason>,
    /// The reasons in words; null if there are none.
    pub explanation: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Unpublished,
    Hidden,
    SoldOut,
    Sunk,
    Pinned,
    /// Other products are pinned, sunk or left out.
    Displaced,
}

impl Service {
    pub async fn curated(
        &self,
        id: &CategoryId,
        point: Option<Point>,
        text: Option<&str>,
        window: &Window,
    ) -> Result<CuratedPage> {
        let (offset, limit) = (window.offset()?, window.paging.limit);
        let db = self.reader().await?;
        let view = View::of(&db, id, point).await?;
        let order = self.order(&db, &view);
        let (total, ranked) = match text {
            Some(text) => order.sql.search(text, offset, limit).await?,
            None => {
                let total = order.size().await?;
                let ranks: Vec<_> = (offset..total.min(offset + limit)).collect();
                let slots = order.at(Lane::Curated, &ranks).await?;
                (total, order.members((offset..).zip(slots).collect()).await?)
            }
        };
        page(&db, view.version, total, offset, ranked).await
    }

    pub async fn standing(
        &self,
        id: &CategoryId,
        product: &ProductId,
        point: Option<Point>,
    ) -> Result<Standing> {
        let db = self.reader().await?;
        let view = View::of(&db, id, point).await?;
        let order = self.order(&db, &view);
        let members = order.sql.find(std::slice::from_ref(product)).await?;
        let Some((rank, member)) = order.locate(members).await?.pop() else {
            refuse!(NotFound, "product {product:?} is not in category {id:?}");
        };
        let mut served = None;
        if let Some((lane, score)) = member.served(view.sold_out) {
            let in_lane = order.ranks(lane, &[(product.clone(), score)]).await?[0];
            served = Some((in_lane, order.shape().await?.rank(lane, in_lane)));
        }
        let (reasons, sentences): (Vec<_>, Vec<_>) =
            explain(&member, view.sold_out, rank, served).into_iter().unzip();
        Ok(Standing {
            version: view.version,
            item: items(&db, vec![(rank, member)]).await?.remove(0),
            served_position: served.map(|(_, rank)| Position::of_rank(rank)),
            explanation: (!reasons.is_empty()).then(|| sentences.join(" ")),
            reasons,
        })
    }
}

/// `served` is its rank in its lane, and in the served order.
fn explain(
    member: &Member,
    sold_out: SoldOut,
    rank: usize,
    served: Option<(usize, usize)>,
) -> Vec<(Reason, String)> {
    let state = member.state;
    let Some((in_lane, served)) = served else {
        let left_out = [
            (!state.availability.published, Reason::Unpublished, "It is unpublished."),
            (state.hide.is_some(), Reason::Hidden, "It is hidden in this category."),
            (
                !state.availability.in_stock && sold_out == SoldOut::Hide,
                Reason::SoldOut,
                "It is sold out, and this category hides sold-out products.",
            ),
        ];
        return left_out
            .into_iter()
            .filter(|case| case.0)
            .map(|(_, reason, text)| (reason, text.into()))
            .collect();
    };
    vec![match (state.lane(sold_out), state.pin) {
        _ if served == rank => return vec![],
        (Some(Lane::Sunk), _) => {
            (Reason::Sunk, "It is sold out, and this category puts sold-out products last.".into())
        }
        (_, Some(pin)) => (Reason::Pinned, format!("It is pinned at position {}.", pin.position)),
        _ => {
            let (away, pins) = (rank - in_lane, served - in_lane);
            let away = (away > 0).then(|| format!("{away} above it left out, sunk or pinned"));
            let pins = (pins > 0).then(|| format!("{pins} pinned ahead of it"));
            let causes: Vec<_> = away.into_iter().chain(pins).collect();
            (Reason::Displaced, format!("Other products shift it: {}.", causes.join("; ")))
        }
    }]
}

pub(crate) async fn page(
    db: &Db,
    version: Version,
    total: usize,
    offset: usize,
    ranked: Vec<(usize, Member)>,
) -> Result<CuratedPage> {
    let end = offset + ranked.len();
    Ok(CuratedPage {
        version,
        total,
        items: items(db, ranked).await?,
        next: (end < total).then(|| paging::cursor(end)),
    })
}

pub(crate) async fn items(db: &Db, ranked: Vec<(usize, Member)>) -> Result<Vec<CuratedItem>> {
    let ids: Vec<_> = ranked.iter().map(|(_, member)| member.product.clone()).collect();
    let mut details: HashMap<_, _> = products::find(db, &ids, Among::AllEver).await?;
    let item = |(rank, Member { product, score, state })| {
        let mut product = details.remove(&product)?;
        (product.card.in_stock, product.published) =
            (state.availability.in_stock, state.availability.published);
        Some(CuratedItem {
            position: Position::of_rank(rank),
            product,
            score,
            pin: state.pin,
            hidden: state.hide.is_some(),
            hidden_until: state.hide.and_then(|hide| hide.until),
        })
    };
    Ok(ranked.into_iter().filter_map(item).collect())
}
