//! Paged columns behave like vectors that are copied whole, and hashes see every change.

use std::collections::BTreeSet;

use rockslide_core::{PAGE_LEN, Paged, Random, StateHash};

fn paged(items: &[u32]) -> Paged<u32> {
    let mut column = Paged::default();
    for (index, &item) in items.iter().enumerate() {
        assert_eq!(column.push(item) as usize, index);
    }
    column
}

#[test]
fn a_write_copies_only_its_own_page() {
    let original = paged(&[7; 3 * PAGE_LEN]);
    let mut copy = original.clone();
    copy[PAGE_LEN as u32] = 8;
    let is_shared =
        |page: usize| std::ptr::eq(&original[(page * PAGE_LEN) as u32], &copy[(page * PAGE_LEN) as u32]);
    assert_eq!([0, 1, 2].map(is_shared), [true, false, true]);
    assert_eq!((original[PAGE_LEN as u32], copy[PAGE_LEN as u32]), (7, 8));
}

#[test]
fn copies_stay_independent_and_hash_by_content_through_any_edits() {
    let mut random = Random::new(1);
    let mut columns: [(Paged<u32>, Vec<u32>); 3] = Default::default();
    for _ in 0..2000 {
        let (source, source_model) = columns[random.below(3)].clone();
        let (column, model) = &mut columns[random.below(3)];
        let value = random.bits() as u32;
        let index = random.below(4 * PAGE_LEN);
        match random.below(20) {
            0 => (*column, *model) = Default::default(),
            1..4 => {
                column.clone_from(&source);
                *model = source_model;
            }
            4..7 => {
                column.grow_to(index);
                model.resize(index.max(model.len()), 0);
            }
            _ if index < model.len() => (column[index as u32], model[index]) = (value, value),
            _ => {
                column.push(value);
                model.push(value);
            }
        }
        for (column, model) in &columns {
            assert!(column.iter().eq(model));
            assert_eq!(column.get(index as u32), model.get(index));
            assert_eq!(column.state_hash(), paged(model).state_hash());
        }
    }
}

#[test]
fn every_flipped_bit_swap_and_length_gives_a_hash_of_its_own() {
    let mut hashes = BTreeSet::new();
    for len in 1..40 {
        assert!(hashes.insert(vec![0_u32; len].state_hash()));
        assert!(hashes.insert(paged(&vec![0; len]).state_hash()));
    }
    // Sign flips of a few floats are the commonest small difference between two states.
    for signs in 1..1_u32 << 16 {
        assert!(
            hashes.insert(Vec::from_iter((0..32).map(|at| (signs >> (at / 2) & at & 1) << 31)).state_hash())
        );
    }
    let items = Vec::from_iter(1..=21_u32);
    for index in 0..items.len() {
        for bit in 0..32 {
            let mut changed = items.clone();
            changed[index] ^= 1 << bit;
            assert!(hashes.insert(changed.state_hash()));
        }
        for other in 0..index {
            let mut swapped = items.clone();
            swapped.swap(index, other);
            assert!(hashes.insert(swapped.state_hash()));
        }
    }
}

#[test]
fn blank_pages_share_memory_and_still_take_writes_alone() {
    let mut items = [0; 4 * PAGE_LEN];
    items[3 * PAGE_LEN] = 7;
    let mut column = paged(&items);
    let (bytes, hash) = (column.memory_bytes(), column.state_hash());
    (0..items.len() as u32).for_each(|index| column.share_if_blank(index));
    assert!(column.memory_bytes() < bytes - 2 * PAGE_LEN * size_of::<u32>());
    assert_eq!(column.state_hash(), hash);
    (column[PAGE_LEN as u32], items[PAGE_LEN]) = (1, 1);
    assert!(column.iter().eq(&items));
}
