//! Finds the nodes of a directed graph that lie on a cycle, in linear time and without recursion.

/// `edges[n]` lists the nodes that `n` points at, each of which must be an index of `edges`.
pub fn members(edges: &[Vec<usize>]) -> Vec<bool> {
    if edges.iter().all(Vec::is_empty) {
        return vec![false; edges.len()];
    }
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&to| reversed[to].push(from));
    }
    // Kosaraju's method: walking the reversed graph, last finished first, visits one component at a time.
    let mut seen = vec![false; edges.len()];
    let order: Vec<_> = (0..edges.len()).flat_map(|node| finish_order(edges, node, &mut seen)).collect();
    seen.fill(false);
    let mut on_cycle = vec![false; edges.len()];
    for node in order.into_iter().rev() {
        let component = finish_order(&reversed, node, &mut seen);
        if component.len() > 1 || edges[node].contains(&node) {
            component.into_iter().for_each(|member| on_cycle[member] = true);
        }
    }
    on_cycle
}

/// The unseen nodes that `start` reaches, each after all that it leads to.
fn finish_order(edges: &[Vec<usize>], start: usize, seen: &mut [bool]) -> Vec<usize> {
    let mut finished = Vec::new();
    if std::mem::replace(&mut seen[start], true) {
        return finished;
    }
    let mut stack = vec![(start, edges[start].iter())];
    while let Some((node, rest)) = stack.last_mut() {
        match rest.find(|&&next| !seen[next]) {
            Some(&next) => {
                seen[next] = true;
                stack.push((next, edges[next].iter()));
            }
            None => {
                finished.push(*node);
                stack.pop();
            }
        }
    }
    finished
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_member_is_a_node_that_reaches_itself(edges in vec(vec(0..8usize, 0..3), 8)) {
            for (node, is_member) in super::members(&edges).into_iter().enumerate() {
                let mut reached: std::collections::BTreeSet<usize> = edges[node].iter().copied().collect();
                for _ in &edges {
                    reached.extend(reached.clone().into_iter().flat_map(|at| edges[at].clone()));
                }
                prop_assert_eq!(is_member, reached.contains(&node));
            }
        }
    }
}
