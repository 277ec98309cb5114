//! Noting what hooks decide, and deciding the same again without them.

use std::collections::{BTreeMap, VecDeque};

use rockslide_core::stored;

use crate::rigid::{Answer, Hooks, Question, ShapeView, WorldView};
use crate::space::Space;

/// One answer of a hook. It names its question, so that it still applies if a later release asks in another order.
pub(crate) struct Decision<D: Space> {
    shapes: [u32; 2],
    /// The link or triangle of a contact; none for the pair hook.
    part: Option<u32>,
    verdict: Verdict<D>,
}

enum Verdict<D: Space> {
    Agreed,
    Refused,
    Changed(Answer<D>),
}

stored!([D: Space] struct Decision<D> { shapes, part, verdict });
stored!([D: Space] enum Verdict<D> { Agreed, Refused, Changed(answer) });

/// Passes questions on to the game's hooks, and notes the answers if there is a list for them.
pub(crate) struct HookRecorder<'a, D: Space> {
    pub hooks: &'a mut dyn Hooks<D>,
    pub decisions: Option<&'a mut Vec<Decision<D>>>,
}

impl<D: Space> Hooks<D> for HookRecorder<'_, D> {
    fn allow_pair(&mut self, world: WorldView<'_, D>, shapes: [ShapeView<'_, D>; 2]) -> bool {
        let allows = self.hooks.allow_pair(world, shapes);
        if let Some(decisions) = &mut self.decisions {
            let verdict = if allows { Verdict::Agreed } else { Verdict::Refused };
            decisions.push(Decision { shapes: shapes.map(|shape| shape.slot.get()), part: None, verdict });
        }
        allows
    }

    fn pre_solve(&mut self, world: WorldView<'_, D>, question: &Question<'_, D>, answer: &mut Answer<D>) {
        let Some(decisions) = &mut self.decisions else {
            return self.hooks.pre_solve(world, question, answer);
        };
        let offered = *answer;
        self.hooks.pre_solve(world, question, answer);
        let verdict = if *answer == offered { Verdict::Agreed } else { Verdict::Changed(*answer) };
        decisions.push(Decision {
            shapes: question.shapes.map(|shape| shape.slot.get()),
            part: Some(question.part),
            verdict,
        });
    }
}

type Topic = ([u32; 2], Option<u32>);

/// Gives the answers of a recorded step. It agrees to whatever was not asked then.
pub(super) struct HookReplayer<D: Space>(BTreeMap<Topic, VecDeque<Verdict<D>>>);

impl<D: Space> HookReplayer<D> {
    pub fn new(decisions: Vec<Decision<D>>) -> Self {
        let mut verdicts = BTreeMap::<_, VecDeque<_>>::new();
        for Decision { shapes, part, verdict } in decisions {
            verdicts.entry((shapes, part)).or_default().push_back(verdict);
        }
        Self(verdicts)
    }

    fn next(&mut self, shapes: [ShapeView<'_, D>; 2], part: Option<u32>) -> Option<Verdict<D>> {
        self.0.get_mut(&(shapes.map(|shape| shape.slot.get()), part))?.pop_front()
    }
}

impl<D: Space> Hooks<D> for HookReplayer<D> {
    fn allow_pair(&mut self, _: WorldView<'_, D>, shapes: [ShapeView<'_, D>; 2]) -> bool {
        !matches!(self.next(shapes, None), Some(Verdict::Refused))
    }

    fn pre_solve(&mut self, _: WorldView<'_, D>, question: &Question<'_, D>, answer: &mut Answer<D>) {
        if let Some(Verdict::Changed(changed)) = self.next(question.shapes, Some(question.part)) {
            *answer = changed;
        }
    }
}
