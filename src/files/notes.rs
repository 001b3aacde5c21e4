//! Warnings about what an import left out or assumed.

use std::collections::BTreeMap;

use super::problem::Remark;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    Orphan,
    RelativeLink,
    StoreViewHides,
    DamagedCode,
    UnclearDate,
    SaleNotStarted,
    SaleWillEnd,
}

/// Each note's count, and the first line that it applies to.
#[derive(Default)]
pub struct Notes(BTreeMap<Note, (usize, u32)>);

impl Notes {
    pub fn add(&mut self, note: Note, line: u32) {
        let (count, first) = self.0.entry(note).or_insert((0, line));
        (*count, *first) = (*count + 1, line.min(*first));
    }

    pub fn sentences(&self) -> impl Iterator<Item = Remark> {
        self.0.iter().map(|(note, (count, line))| {
            let (what, advice) = note.message();
            let text = match count {
                1 => format!("{what}: 1, in line {line}."),
                _ => format!("{what}: {count} in all, the first in line {line}."),
            };
            let is_flag = matches!(note, Note::RelativeLink | Note::UnclearDate);
            if is_flag { Remark(text, advice) } else { Remark(text + advice, "") }
        })
    }
}

impl Note {
    fn message(self) -> (&'static str, &'static str) {
        match self {
            Self::Orphan => ("Variants left out, as their product is not in the file", ""),
            Self::RelativeLink => (
                "Images and links left out, as they are not web addresses",
                " --image-base completes images.",
            ),
            Self::StoreViewHides => (
                "Products that a store view disables or hides",
                " Store views are not read, so each is as its main row says.",
            ),
            Self::DamagedCode => (
                "SKUs and external ids left out, as they are too long or a spreadsheet has damaged them",
                "",
            ),
            Self::UnclearDate => (
                "Launch dates and sales left out, as their dates are unclear",
                " --date-order day or month settles dates such as 1/3/2026.",
            ),
            Self::SaleNotStarted => {
                ("Sales left out, as they have not begun", " Import again once they have.")
            }
            Self::SaleWillEnd => {
                ("Sale prices that hold only for a time", " Import again once it is over.")
            }
        }
    }
}
