//! One routine or family in one type, and how to check it.

use kilnblas::{Context, Device, Element, ElementType};

use super::tester::Tester;
use crate::check::messages::{Finding, Subject};
use crate::outcome::Outcome;

type Body = dyn Fn(&mut Tester) -> Outcome;

pub struct Step {
    pub subject: Subject,
    pub element: ElementType,
    /// Another type that the device must have.
    other: ElementType,
    body: Box<Body>,
}

impl Step {
    pub(super) fn new<T: Element>(
        name: &str,
        body: impl Fn(&mut Tester) -> Outcome + 'static,
    ) -> Self {
        let (subject, body) = (Subject::routine(name, T::TYPE), Box::new(body));
        Self { subject, element: T::TYPE, other: T::TYPE, body }
    }

    pub(super) fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    pub(super) fn needing(self, other: ElementType) -> Self {
        Self { other, ..self }
    }

    pub(super) fn can_run_on(&self, device: &Device) -> bool {
        device.supports(self.element) && device.supports(self.other)
    }

    pub fn run(&self, context: &Context, quick: bool) -> Finding {
        let mut tester = Tester::new(context, quick);
        let outcome = (self.body)(&mut tester);
        tester.conclude(outcome)
    }
}
