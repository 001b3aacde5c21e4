//! Warnings about what an import left out or assumed.

use std::collections::BTreeMap;

use super::problem::{Cure, Remark};

const MAX_NAMED_CELLS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    Orphan,
    BlankDraft,
    TooManyCombinations,
    RelativeLink,
    StoreViewHides,
    DamagedCode,
    UnclearDate,
    UnreadableDate,
    SaleNotStarted,
    SaleWillEnd,
}

#[derive(Default)]
pub struct Notes {
    /// Each note's count, and the first line that it applies to.
    counts: BTreeMap<Note, (usize, u32)>,
    /// A sentence for each of the first cells that were left out.
    cells: Vec<String>,
    more_cells: usize,
}

impl Notes {
    pub fn add(&mut self, note: Note, line: u32) {
        let (count, first) = self.counts.entry(note).or_insert((0, line));
        (*count, *first) = (*count + 1, line.min(*first));
    }

    pub fn has(&self, note: Note) -> bool {
        self.counts.contains_key(&note)
    }

    pub fn add_cell(&mut self, sentence: String) {
        if self.cells.len() < MAX_NAMED_CELLS {
            self.cells.push(sentence)
        } else {
            self.more_cells += 1
        }
    }

    pub fn sentences(&self) -> impl Iterator<Item = Remark> {
        let more =
            (self.more_cells > 0).then(|| format!("More cells left out: {}.", self.more_cells));
        let counted = self.counts.iter().map(|(note, (count, line))| {
            note.remark(&match count {
                1 => format!("1, in line {line}"),
                _ => format!("{count} in all, the first in line {line}"),
            })
        });
        self.cells.iter().cloned().chain(more).map(Remark::from).chain(counted)
    }
}

impl Note {
    fn remark(self, count: &str) -> Remark {
        match self {
            Self::Orphan => format!("Variants left out, as their product is not in the file: {count}.").into(),
            Self::BlankDraft => format!("Drafts left out, as they have neither a name nor an id: {count}.").into(),
            Self::TooManyCombinations => format!(
                "Variations for any value of an option that match none, as there would be too many: {count}."
            ).into(),
            Self::RelativeLink => Cure::ImageBase.remark(
                format!("Images and links left out, as they are not web addresses: {count}."),
                " --image-base completes images.",
            ),
            Self::StoreViewHides => format!(
                "Products that a store view disables or hides: {count}. Store views are not read, so each \
                 is as its main row says."
            ).into(),
            Self::DamagedCode => format!(
                "SKUs and external ids left out, as they are too long or a spreadsheet has damaged them: {count}."
            ).into(),
            Self::UnclearDate => Cure::DateOrder.remark(
                format!("Launch dates and sales left out, as their dates are unclear: {count}."),
                " --date-order day or month settles dates such as 1/3/2026.",
            ),
            Self::UnreadableDate => format!(
                "Launch dates and sales left out, as their dates cannot be read: {count}. Write them like 2026-12-05."
            ).into(),
            Self::SaleNotStarted => format!(
                "Sales left out, as they have not begun: {count}. Import again once they have."
            ).into(),
            Self::SaleWillEnd => format!(
                "Sale prices that hold only for a time: {count}. Import again once it is over."
            ).into(),
        }
    }
}
