//! Taking a change back: the order becomes what it would be had that change never been made, with
//! every change that stands done again from its request. `docs/recovery.md` has the table.
//!
//! The caller puts a draft into the state before an [`Outline`], and then hands over one change at a time.

mod redo;

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::outline::{EndedPlans, Outline};
use crate::{
    domain::{
        Action, Arrangement, Change, Position, ProductId, Snapshot, Source, Step, Time, Version,
        order::draft::Draft,
    },
    refusal::Refusal,
};

type Replayed = Result<(), Refusal>;

/// What a category would have been at a version, without the changes that were taken back since.
///
/// Where each plan starts before the last one ends, a replay would have to begin at the first of them all.
/// So each replay saves this for the next plan that is running, and that plan's end begins there.
#[derive(Default, Serialize, Deserialize)]
pub struct Checkpoint {
    pub version: Version,
    pub snapshot: Snapshot,
    pub ended_plans: EndedPlans,
    pub disturbed: Disturbed,
}

/// The later changes that went by a product, where the earlier change that had placed it is taken back.
pub type Disturbed = HashSet<(Version, ProductId)>;

/// What a replay learns, beside the draft.
#[derive(Default)]
pub struct Findings {
    /// The products that the changes being reversed name, each with the last that does.
    pub named: HashMap<ProductId, Version>,
    /// The products that a rule took away, in those of them that are taken back.
    pub taken_by_rule: HashSet<ProductId>,
    pub checkpoint: Option<Checkpoint>,
}

pub struct Replay<'a> {
    outline: &'a Outline,
    draft: Draft,
    /// The draft's own version, time and running plans, which it has again at the end.
    present: (Version, Time, Vec<Version>),
    /// The index of the change being replayed.
    index: usize,
    /// The changes that placed each product, and under `None` those that placed all.
    placed_by: HashMap<Option<ProductId>, Vec<usize>>,
    disturbed_before: Disturbed,
    /// The product that was last pinned at each position.
    pins: HashMap<Position, ProductId>,
    movers: HashSet<ProductId>,
    findings: Findings,
}

impl<'a> Replay<'a> {
    pub fn new(outline: &'a Outline, draft: Draft, disturbed_before: Disturbed) -> Self {
        let pins = draft.pins().map(|(product, position)| (position, product.clone())).collect();
        let (present, (placed_by, movers, findings)) = (draft.moment(), Default::default());
        Self {
            outline,
            draft,
            present,
            index: 0,
            placed_by,
            disturbed_before,
            pins,
            movers,
            findings,
        }
    }

    /// Passes over a run that leaves no trace.
    pub fn skip(&mut self) {
        self.note_placed([None]);
        self.index += 1;
    }

    /// Saves the state so far, if the next change starts the first plan after the targets that is still running.
    /// The draft must name everything.
    pub fn save_checkpoint(&mut self) {
        let next = self.outline.headings[self.index].version;
        if self.findings.checkpoint.is_none()
            && self.is_past_targets()
            && self.present.2.contains(&next)
        {
            self.findings.checkpoint = Some(Checkpoint {
                version: next.previous(),
                snapshot: self.draft.snapshot(),
                ended_plans: self.outline.ended_plans_after(next),
                disturbed: Disturbed::new(),
            });
        }
    }

    /// Takes the next change. If it stands and sorts, `sorted` must be the category right after it.
    pub fn apply(&mut self, change: &Change, sorted: Option<&Arrangement>) -> Replayed {
        let (steps, stands) = (change.steps()?, self.outline.stands(self.index));
        self.draft.travel((change.version, change.at, self.running_during(&steps)));
        self.note_target(change, &steps);
        if change.cause.undoes.is_some() {
            // The steps of an undo itself always count, such as dropping a product that had left the catalog.
            steps.iter().try_for_each(|step| self.redo(step, change, HashSet::new()))?;
        } else if has_only_rows(change) {
            let placed = change.entries.iter().filter(|entry| entry.action.places());
            self.note_placed(placed.map(|entry| Some(entry.product.clone())));
            if stands {
                self.redo_rows(change)?;
            }
        } else {
            self.redo_steps(change, &steps, sorted, stands)?;
        }
        self.index += 1;
        Ok(())
    }

    /// The availability of [`Draft::returning`] is left for the caller to set.
    pub fn finish(mut self) -> (Draft, Findings) {
        self.draft.travel(self.present);
        self.draft.finish_replay(self.outline.targets().keys().copied().collect(), &self.movers);
        (self.draft, self.findings)
    }

    fn is_past_targets(&self) -> bool {
        self.outline.targets().range(self.outline.headings[self.index].version..).next().is_none()
    }

    /// The plans whose products a change went around. For a sort of the second release, those are the
    /// plans that are still running, and whose products it left alone.
    fn running_during(&self, steps: &[Step]) -> Vec<Version> {
        if let Some(Step::During { plans }) = steps.first() {
            return plans.clone();
        }
        let left_alone = steps.iter().filter_map(Step::places).flatten();
        let placers = left_alone
            .filter_map(|(product, _)| Some(self.draft.state(product)?.provenance.placed));
        Vec::from_iter(placers.filter(|it| self.present.2.contains(it)).collect::<HashSet<_>>())
    }

    fn note_target(&mut self, change: &Change, steps: &[Step]) {
        let Some(stands) = self.outline.targets().get(&change.version) else { return };
        for (product, _) in named_products(change, steps) {
            self.findings.named.insert(product.clone(), change.version);
            self.movers.insert(product.clone());
        }
        self.movers.extend(change.entries.iter().map(|entry| entry.product.clone()));
        if change.cause.source == Source::Rule && !stands {
            self.findings.taken_by_rule.extend(change.products_with(Action::Remove));
        }
    }

    fn redo_steps(
        &mut self,
        change: &Change,
        steps: &[Step],
        sorted: Option<&Arrangement>,
        stands: bool,
    ) -> Replayed {
        // Only a change's last sort counts.
        let last_sort = steps.iter().rposition(|step| step.places().is_some());
        for (nth, step) in steps.iter().enumerate() {
            let disturbed =
                step.landmarks().into_iter().filter(|it| self.is_disturbed(it)).collect();
            match sorted.zip(step.places()).filter(|_| Some(nth) == last_sort) {
                Some((sorted, places)) => {
                    let placed_later = steps[nth..].iter().flat_map(Step::placed).collect();
                    match step {
                        Step::Reorder { restored: Some(restored), .. } => {
                            let outlived = restored
                                .plans
                                .iter()
                                .any(|it| self.outline.has_ended(*it, change.version));
                            if outlived {
                                self.unmask(&restored.masked)?;
                            }
                            self.draft.replay_restore(
                                sorted,
                                placed_later,
                                places,
                                restored,
                                outlived,
                            )
                        }
                        _ => self.draft.replay_sort(sorted, placed_later, places),
                    }
                }
                None if stands => self.redo(step, change, disturbed)?,
                None => {}
            }
            let placed = match step {
                Step::Join { .. } | Step::Enrol { .. } => change.products_with(Action::Add),
                _ => step.placed().into_iter().cloned().collect(),
            };
            self.note_placed(placed.into_iter().map(Some).chain(step.places().map(|_| None)));
        }
        Ok(())
    }

    /// Whether the change that had last placed a product is taken back. The next checkpoint must know that
    /// too, if it begins after that change.
    fn is_disturbed(&mut self, product: &ProductId) -> bool {
        let (outline, version) = (self.outline, self.draft.version());
        let was_in_effect = |index: &&usize| outline.was_in_effect(**index, version);
        let last = |of| self.placed_by.get(&of)?.iter().rfind(was_in_effect).copied();
        let (placer, landmark) =
            (last(Some(product.clone())).max(last(None)), (version, product.clone()));
        let is_disturbed =
            placer.map_or(self.disturbed_before.contains(&landmark), |it| !outline.stands(it));
        if let Some(checkpoint) = self.findings.checkpoint.as_mut().filter(|_| is_disturbed)
            && placer.is_none_or(|index| outline.headings[index].version <= checkpoint.version)
        {
            checkpoint.disturbed.insert(landmark);
        }
        is_disturbed
    }

    fn note_placed(&mut self, placed: impl IntoIterator<Item = Option<ProductId>>) {
        let hides_earlier = self.outline.is_unbroken(self.index);
        for product in placed {
            let placers = self.placed_by.entry(product).or_default();
            placers.truncate(if hides_earlier { 0 } else { usize::MAX });
            placers.push(self.index);
        }
    }
}

/// Whether a change must be replayed from its rows, as format 1 has no requests. An expiry is not.
fn has_only_rows(change: &Change) -> bool {
    change.format.is_none() && change.cause.source != Source::Expiry
}

pub(super) fn named_products<'c>(
    change: &'c Change,
    steps: &'c [Step],
) -> Vec<(&'c ProductId, Action)> {
    if has_only_rows(change) && change.cause.source != Source::Import && change.settings.is_none() {
        return change.entries.iter().map(|entry| (&entry.product, entry.action)).collect();
    }
    let subjects = steps.iter().filter_map(Step::subjects);
    subjects.flat_map(|(action, all)| all.into_iter().map(move |it| (it, action))).collect()
}
