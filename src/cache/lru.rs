//! A least-recently-used map, bounded by the sum of its values' weights.

use std::hash::Hash;

use lru::LruCache;

pub struct WeightedLru<K, V> {
    map: LruCache<K, (V, u64)>,
    usage: u64,
    limit: u64,
    evictions: u64,
}

impl<K: Hash + Eq, V> WeightedLru<K, V> {
    pub fn new(limit: u64) -> Self {
        Self { map: LruCache::unbounded(), usage: 0, limit, evictions: 0 }
    }

    pub fn usage(&self) -> u64 {
        self.usage
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub fn evictions(&self) -> u64 {
        self.evictions
    }

    /// Values and their weights, most recently used first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &(V, u64)> {
        self.map.iter().map(|(_, weighed)| weighed)
    }

    /// Looks a key up, which counts as a use.
    pub fn get(&mut self, key: &K) -> Option<&V> {
        self.map.get(key).map(|(value, _)| value)
    }

    /// Adds or replaces a value. One heavier than the limit is not kept, and displaces no other.
    ///
    /// Returns whatever left the map or never entered it, for the caller to drop outside its lock.
    #[must_use]
    pub fn insert(&mut self, key: K, value: V, weight: u64) -> Vec<V> {
        let mut dropped = Vec::from_iter(self.remove(&key));
        if weight > self.limit {
            dropped.push(value);
            return dropped;
        }
        while self.usage > self.limit - weight
            && let Some((_, (oldest, weight))) = self.map.pop_lru()
        {
            self.usage -= weight;
            self.evictions += 1;
            dropped.push(oldest);
        }
        self.usage += weight;
        self.map.put(key, (value, weight));
        dropped
    }

    fn remove(&mut self, key: &K) -> Option<V> {
        let (value, weight) = self.map.pop(key)?;
        self.usage -= weight;
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// The model is a list of key, value and weight, most recently used first.
        #[test]
        fn it_behaves_as_a_list_does(
            limit in 0..100_u64,
            steps in vec((0..12_u8, proptest::option::of(0..60_u64)), 0..200),
        ) {
            let (mut lru, mut evictions) = (WeightedLru::new(limit), 0);
            let mut model: Vec<(u8, usize, u64)> = Vec::new();
            let total = |model: &[(u8, usize, u64)]| model.iter().map(|row| row.2).sum::<u64>();
            for (value, (key, weight)) in steps.into_iter().enumerate() {
                let found = model.iter().position(|row| row.0 == key).map(|at| model.remove(at));
                if let Some(weight) = weight {
                    let mut dropped = Vec::from_iter(found.map(|row| row.1));
                    if weight > limit {
                        dropped.push(value);
                    } else {
                        model.insert(0, (key, value, weight));
                    }
                    while total(&model) > limit {
                        dropped.push(model.pop().unwrap().1);
                        evictions += 1;
                    }
                    prop_assert_eq!(lru.insert(key, value, weight), dropped);
                } else {
                    prop_assert_eq!(lru.get(&key).copied(), found.map(|row| row.1));
                    model.splice(..0, found);
                }
                prop_assert!(lru.iter().copied().eq(model.iter().map(|row| (row.1, row.2))));
                prop_assert_eq!((lru.usage(), lru.evictions()), (total(&model), evictions));
            }
        }
    }
}
