//! Sorting by a key in little code.
//!
//! The standard sort compiles to several kilobytes for each closure and dimension. That pays for long lists on the
//! step's path. All others use this one: Shell's sort, with gaps that shrink by 2.25 (Tokuda, 1992).

use std::cmp::Ordering;

/// Lists up to this length are sorted by insertion alone.
const SHORT: usize = 20;

/// Sorts that are not stable, and allocate nothing.
pub trait ShellSort<T> {
    /// Sorts by a comparison.
    fn shell_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Sorts by a key.
    fn shell_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.shell_sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> ShellSort<T> for [T] {
    fn shell_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let mut gap = if self.len() > SHORT { self.len() } else { 2 };
        while gap > 1 {
            // Odd gaps mix the items that even ones would keep apart.
            gap = (gap / 9 * 4 + gap % 9 * 4 / 9) | 1;
            for mut place in gap..self.len() {
                while place >= gap && compare(&self[place], &self[place - gap]).is_lt() {
                    self.swap(place, place - gap);
                    place -= gap;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::Random;

    #[test]
    fn any_list_is_sorted_in_few_comparisons() {
        let mut random = Random::new(5);
        for len in (0..70).chain([1000, 4096, 50_000]) {
            let orders: [&mut dyn FnMut(usize) -> usize; 4] = [
                &mut |_| random.below(len),
                &mut |index| len - index,
                &mut |index| index % 2,
                &mut |index| index.min(len - index),
            ];
            for order in orders {
                let mut items: Vec<usize> = (0..len).map(order).collect();
                let mut expected = items.clone();
                expected.sort_unstable();
                let comparisons = Cell::new(0);
                items.shell_sort_by(|a, b| {
                    comparisons.set(comparisons.get() + 1);
                    a.cmp(b)
                });
                assert_eq!(items, expected);
                assert!(comparisons.get() <= 3 * len * (len + 1).ilog2() as usize, "{len}: {comparisons:?}");
            }
        }
    }
}
