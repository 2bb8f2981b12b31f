//! What a run has come to, and how the runs along different paths are put together.

use std::collections::BTreeMap;

use passlens_ir::InstId;

use crate::prove::encode::memory::{Layer, Status};
use crate::prove::encode::{Encoder, Lanes, Memory, Scalar, Term};

pub(crate) const TOKEN_BITS: u32 = 32;

#[derive(Clone)]
pub(crate) struct State {
    /// The condition under which a run gets here.
    pub path: Term,
    pub values: BTreeMap<InstId, Lanes>,
    pub memory: Memory,
    pub status: Vec<Status>,
    /// The number of the next event.
    pub events: Term,
    /// These stand for the last call that may have freed foreign memory, and that may have written inaccessible memory.
    pub epoch: Term,
    pub hidden: Term,
    pub exception: Term,
}

impl State {
    pub fn initial() -> Self {
        let (zero, none) = (Term::zero(TOKEN_BITS), Term::ones(TOKEN_BITS));
        let (values, status) = Default::default();
        Self {
            path: Term::TRUE,
            values,
            memory: Memory::INITIAL,
            status,
            events: zero,
            epoch: zero,
            hidden: none,
            exception: none,
        }
    }

    pub fn status_of(&self, own: usize) -> Status {
        self.status.get(own).copied().unwrap_or(Status::UNBORN)
    }

    pub fn status_mut(&mut self, own: usize) -> &mut Status {
        self.status.resize(self.status.len().max(own + 1), Status::UNBORN);
        &mut self.status[own]
    }
}

impl Encoder<'_, '_> {
    /// One state for several of which a run is in at most one.
    pub(in crate::prove::encode) fn merge(&mut self, states: Vec<State>) -> Option<State> {
        states.into_iter().rev().reduce(|otherwise, then| {
            let either = |get: &dyn Fn(&State) -> Term| then.path.select(get(&then), get(&otherwise));
            let value = |(&inst, lanes): (&InstId, &Lanes)| {
                let pairs = lanes.iter().zip(otherwise.values.get(&inst)?);
                Some((inst, pairs.map(|(&a, &b)| Scalar::select(then.path, a, b)).collect()))
            };
            let status = |own| Status {
                is_alive: either(&|it| it.status_of(own).is_alive),
                has_escaped: either(&|it| it.status_of(own).has_escaped),
            };
            State {
                path: then.path | otherwise.path,
                values: then.values.iter().filter_map(value).collect(),
                memory: match then.memory == otherwise.memory {
                    true => then.memory,
                    false => self.world.add_layer(Layer::Either(then.path, then.memory, otherwise.memory)),
                },
                status: (0..then.status.len().max(otherwise.status.len())).map(status).collect(),
                events: either(&|it| it.events),
                epoch: either(&|it| it.epoch),
                hidden: either(&|it| it.hidden),
                exception: either(&|it| it.exception),
            }
        })
    }
}
