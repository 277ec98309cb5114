//! Sorting what the workers found.

/// Fewer numbers are quicker to compare.
const FEW: usize = 64;

/// Sorts items by distinct numbers. Where those lie close, it sets a bit for each and reads the bits back.
pub(crate) fn sort_distinct<T: Copy>(
    items: &mut Vec<T>,
    bits: &mut Vec<u64>,
    number_of: impl Fn(T) -> usize,
    item_of: impl Fn(usize) -> T,
) {
    let words = items.iter().map(|&item| number_of(item) / 64 + 1).max().unwrap_or(0);
    if items.len() < FEW || words > 8 * items.len() {
        return items.sort_unstable_by_key(|&item| number_of(item));
    }
    bits.clear();
    bits.resize(words, 0);
    items.drain(..).map(number_of).for_each(|number| bits[number / 64] |= 1 << (number % 64));
    for (place, mut word) in bits.iter().copied().enumerate() {
        while word != 0 {
            items.push(item_of(64 * place + word.trailing_zeros() as usize));
            word &= word - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_dense_and_sparse_numbers_all_come_out_ascending() {
        for (count, spread) in [(0, 1), (10, 3), (1000, 3), (1000, 100_000)] {
            let mut items: Vec<usize> = (0..count).map(|index| index * 7 % count * spread).collect();
            sort_distinct(&mut items, &mut vec![!0; 3], |item| item, |number| number);
            assert!(items.into_iter().eq((0..count).map(|index| index * spread)));
        }
    }
}
