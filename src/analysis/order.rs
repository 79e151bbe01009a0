//! Orders declarations so that each comes after those that it reads.

/// The strongly connected components of a graph, each sorted, and after all that it has edges to.
/// It keeps its own stack, since chains of locals can be longer than any call stack.
pub fn components(edges: &[impl AsRef<[usize]>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = usize::MAX;
    const PLACED: usize = usize::MAX - 1;
    let mut lowest = vec![UNSEEN; edges.len()];
    let (mut open, mut components) = (Vec::new(), Vec::new());
    // Each frame holds a node, its position in `open`, and its edges that are left.
    let mut frames = Vec::new();
    for start in 0..edges.len() {
        if lowest[start] != UNSEEN {
            continue;
        }
        frames.push((start, open.len(), edges[start].as_ref()));
        lowest[start] = open.len();
        open.push(start);
        while let Some((node, position, remaining)) = frames.last_mut() {
            let (node, position) = (*node, *position);
            match remaining.split_first() {
                Some((&next, _)) if lowest[next] == UNSEEN => {
                    lowest[next] = open.len();
                    frames.push((next, open.len(), edges[next].as_ref()));
                    open.push(next);
                }
                Some((&next, rest)) => {
                    lowest[node] = lowest[node].min(lowest[next]);
                    *remaining = rest;
                }
                None => {
                    frames.pop();
                    if lowest[node] == position {
                        let mut component = open.split_off(position);
                        component.sort_unstable();
                        component.iter().for_each(|&member| lowest[member] = PLACED);
                        components.push(component);
                    }
                }
            }
        }
    }
    components
}

#[cfg(test)]
mod tests {
    use super::components;

    #[test]
    fn a_cycle_is_one_component_after_what_it_reads() {
        let edges = [vec![1], vec![2], vec![1, 3], vec![]];
        assert_eq!(components(&edges), [vec![3], vec![1, 2], vec![0]]);
    }

    #[test]
    fn a_long_chain_needs_no_deep_stack() {
        let edges: Vec<_> = (1..200_000).map(|next| vec![next]).chain([vec![]]).collect();
        let order = components(&edges);
        assert_eq!((order.len(), &order[0]), (200_000, &vec![199_999]));
    }
}
