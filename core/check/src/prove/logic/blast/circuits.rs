//! The circuits of arithmetic, as in a first course on hardware. A word has its lowest bit first.

use super::gates::{Gates, HIGH, LOW, Wire};

pub type Word = Vec<Wire>;

pub fn inverted(word: &[Wire]) -> Word {
    word.iter().map(|&wire| !wire).collect()
}

/// How many bits are left without the high ones that are always low.
pub fn significant_bits(word: &[Wire]) -> usize {
    word.iter().rposition(|&wire| wire != LOW).map_or(0, |last| last + 1)
}

impl Gates {
    pub fn bitwise(&mut self, a: &[Wire], b: &[Wire], gate: fn(&mut Self, Wire, Wire) -> Wire) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn select_word(&mut self, condition: Wire, a: &[Wire], b: &[Wire]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| self.select(condition, a, b)).collect()
    }

    fn any(&mut self, wires: &[Wire]) -> Wire {
        match wires {
            [] => LOW,
            [only] => *only,
            _ => {
                let (low, high) = wires.split_at(wires.len() / 2);
                let (low, high) = (self.any(low), self.any(high));
                self.or(low, high)
            }
        }
    }

    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences = self.bitwise(a, b, Self::xor);
        !self.any(&differences)
    }

    /// Whether `a - b` borrows.
    pub fn less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        a.iter().zip(b).fold(LOW, |borrow, (&a, &b)| self.majority([!a, b, borrow]))
    }

    /// The sum, and the carry out of it.
    fn add_with_carry(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Word, Wire) {
        let mut sum = self.bitwise(a, b, Self::xor);
        for (index, bit) in sum.iter_mut().enumerate() {
            *bit = self.xor(*bit, carry);
            carry = self.majority([a[index], b[index], carry]);
        }
        (sum, carry)
    }

    pub fn add(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        self.add_with_carry(a, b, LOW).0
    }

    pub fn subtract(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        self.add_with_carry(a, &inverted(b), HIGH).0
    }

    /// Long multiplication. A run of ones in `b` takes one subtraction and one addition.
    pub fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        let width = a.len();
        let mut product = vec![LOW; width];
        let mut rows = b.to_vec();
        for place in 0..width {
            if rows[place] == LOW {
                continue;
            }
            let row: Word = a[..width - place].iter().map(|&bit| self.and(bit, rows[place])).collect();
            let run = rows[place..].iter().take_while(|&&bit| bit == HIGH).count();
            let upper = if run > 2 && rows.get(place + run).is_none_or(|&next| next == LOW) {
                rows[place..place + run].fill(LOW);
                rows.iter_mut().skip(place + run).take(1).for_each(|next| *next = HIGH);
                self.subtract(&product[place..], &row)
            } else {
                self.add(&product[place..], &row)
            };
            product[place..].copy_from_slice(&upper);
        }
        product
    }

    /// Long division: the quotient and the remainder.
    pub fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Word, Word) {
        let (width, divisor) = (a.len(), &b[..significant_bits(b)]);
        let mut quotient = vec![LOW; width];
        // The remainder is less than the divisor, and no longer than the digits brought down.
        let mut remainder = Word::new();
        for place in (0..width).rev() {
            remainder.insert(0, a[place]);
            let (low, high) = divisor.split_at(remainder.len().min(divisor.len()));
            let mut subtrahend = inverted(low);
            subtrahend.resize(remainder.len(), HIGH);
            let (difference, no_borrow) = self.add_with_carry(&remainder, &subtrahend, HIGH);
            let too_long = self.any(high);
            quotient[place] = self.and(no_borrow, !too_long);
            remainder = self.select_word(quotient[place], &difference, &remainder);
            remainder.truncate(divisor.len());
        }
        remainder.resize(width, LOW);
        let by_zero = !self.any(divisor);
        (quotient, self.select_word(by_zero, a, &remainder))
    }

    /// A barrel shifter, towards the low bits.
    pub fn shift_right(&mut self, a: &[Wire], amount: &[Wire], fill: Wire) -> Word {
        let width = a.len();
        let stages = width.next_power_of_two().trailing_zeros() as usize;
        let mut word = a.to_vec();
        for (stage, &shifts) in amount[..stages].iter().enumerate() {
            let mut shifted = word[1 << stage..].to_vec();
            shifted.resize(width, fill);
            word = self.select_word(shifts, &shifted, &word);
        }
        let too_far = self.any(&amount[stages..]);
        self.select_word(too_far, &vec![fill; width], &word)
    }

    pub fn shift_left(&mut self, a: &[Wire], amount: &[Wire]) -> Word {
        let reversed = |word: &[Wire]| word.iter().rev().copied().collect::<Word>();
        reversed(&self.shift_right(&reversed(a), amount, LOW))
    }
}
