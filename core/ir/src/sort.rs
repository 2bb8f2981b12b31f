//! One sort for all types. The standard one adds some kilobytes to the page for each type and key.

use std::cmp::Ordering;

/// Stable.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    if !items.is_sorted_by_key(&key) {
        let keys: Vec<K> = items.iter().map(key).collect();
        sort_positions(keys.len(), &|a, b| keys[a].cmp(&keys[b]), &mut |a, b| items.swap(a, b));
    }
}

#[inline(never)]
fn sort_positions(
    count: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
    swap: &mut dyn FnMut(usize, usize),
) {
    // Where the item for each place comes from.
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for start in 0..count {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[test]
fn it_agrees_with_the_standard_sort() {
    let mut random = fastrand::Rng::with_seed(0);
    for count in 0..200 {
        let mut ours: Vec<(u8, usize)> = (0..count).map(|index| (random.u8(..20), index)).collect();
        let mut standard = ours.clone();
        sort_by_key(&mut ours, |item| item.0);
        standard.sort_by_key(|item| item.0);
        assert_eq!(ours, standard);
    }
}
