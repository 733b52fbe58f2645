//! Kernels whose work-groups wait for each other: `cl/mail.cl`.
//!
//! OpenCL promises neither that a waiting group lets another run, nor that it sees what another
//! writes. NVIDIA's GPUs do both, for groups that have started and for volatile words.

use super::level1::Map;
use super::{Item, Launch, Planner, Source, pieces};
use crate::element::ElementType;
use crate::problem::Operand;

/// As in `cl/mail.cl`.
const COUNTER_WORDS: usize = 16;
/// The looks of one work-item at a roll call and for letters. A GPU takes 2 or 3 in a microsecond.
const PATIENCE: [i32; 2] = [1 << 20, 1 << 25];

/// What tests choose, to make work-groups wait for each other on any device.
#[derive(Clone, Copy, Debug)]
pub struct Waiting {
    pub most_groups: usize,
    pub looks_at_roll_call: i32,
}

/// Cleared words for each matrix of a batch, and how many launches have used them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mailbox {
    words: Operand,
    launches: u32,
}

impl Planner<'_> {
    /// Whether work-groups may wait for each other, and a work-item has 255 registers.
    pub(super) fn cooperates(&self) -> bool {
        let is_known = self.vendor_kernels && self.device.compute_capability >= Some((8, 0));
        self.blocking.waiting.is_some() || is_known
    }

    /// Runs `step` with room for `letters` Numbers for each matrix. One that is open already serves.
    pub(super) fn with_mailbox(
        &mut self,
        element: ElementType,
        [matrices, letters]: [usize; 2],
        step: impl FnOnce(&mut Self),
    ) {
        let length = (COUNTER_WORDS + letters * element.size() / 4).next_multiple_of(COUNTER_WORDS);
        let serves = |it: Mailbox| {
            it.words.layout.shape[0] == matrices && it.words.layout.shape[2] >= length
        };
        if self.mailbox.is_some_and(serves) {
            return step(self);
        }
        self.scoped(|planner| {
            let words = planner.workspace(Item::I64, [matrices, 1, length]);
            let (mut reals, parts) = (words, 8 / element.real().size());
            reals.layout.offset *= parts;
            reals.layout.shape = [1, 1, matrices * length * parts];
            planner.map(&Map { alpha: 0.0.into(), ..Map::copy(element.real(), reals, reals) });
            let outer = planner.mailbox.replace(Mailbox { words, launches: 0 });
            step(planner);
            planner.mailbox = outer;
        });
    }

    /// Appends `MAIL_PARAMETERS`. A launch that sends nothing gives any operand in the mailbox's place.
    pub(super) fn with_mail(&mut self, launch: Launch, stand_in: Option<Operand>) -> Launch {
        let (words, serial) = stand_in.map(|it| (it, 0)).unwrap_or_else(|| {
            let mailbox = self.mailbox.as_mut().expect("the caller has opened a mailbox");
            mailbox.launches += 1;
            (mailbox.words, mailbox.launches)
        });
        let patience =
            self.blocking.waiting.map_or(PATIENCE, |it| [it.looks_at_roll_call, i32::MAX]);
        launch.operand(&words).value(serial).value(patience)
    }
}

impl Source {
    /// Appends `cl/mail.cl`.
    pub(super) fn mail(&mut self, element: ElementType) -> &mut Self {
        self.define("NUMBER_BYTES", element.size()).piece(pieces::MAIL)
    }
}
