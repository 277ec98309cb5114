//! A bad connection between two sessions of one process. It delays, reorders and drops packets.

use std::cell::RefCell;
use std::rc::Rc;

use ggrs::{Message, NonBlockingSocket};

use crate::scramble;

/// A packet is delayed for this many of its receiver's polls.
const DELAY: std::ops::Range<u64> = 4..12;
const LOSS_PERCENT: u64 = 15;

/// The packets on their way to one end, each with the polls that it still waits for.
type Wire = Rc<RefCell<Vec<(u64, Message)>>>;

/// One end of the link.
pub struct Link {
    incoming: Wire,
    outgoing: Wire,
    peer: usize,
    sent: u64,
}

impl Link {
    /// The ends for the addresses 0 and 1.
    pub fn pair() -> [Self; 2] {
        let wires: [Wire; 2] = Default::default();
        [0, 1].map(|own| Self {
            incoming: wires[own].clone(),
            outgoing: wires[1 - own].clone(),
            peer: 1 - own,
            sent: 0,
        })
    }
}

impl NonBlockingSocket<usize> for Link {
    fn send_to(&mut self, message: &Message, _: &usize) {
        self.sent += 1;
        let luck = scramble(2 * self.sent + self.peer as u64);
        if luck % 100 >= LOSS_PERCENT {
            let delay = DELAY.start + luck / 100 % (DELAY.end - DELAY.start);
            self.outgoing.borrow_mut().push((delay, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut wire = self.incoming.borrow_mut();
        wire.iter_mut().for_each(|(delay, _)| *delay -= 1);
        wire.extract_if(.., |(delay, _)| *delay == 0).map(|(_, message)| (self.peer, message)).collect()
    }
}
