//! Sorting, ranks and running sums, of arrays and of clouds.

use floe_tests::Running;

use super::{LISTS, graph, integers, list, on_any_threads, scalars};

#[test]
fn arrays_are_sorted_ranked_and_added_up() {
    let nodes = "up: sort_array | array<a\n down: sort_array | array<i | key<a | descending=true
        rank: rank | key<a\n sum: running_sum | value<a
        sorted := up\n keyed := down\n ranks := rank\n sums := sum\n befores := sum.before";
    let graph = graph("emit sorted keyed ranks sums befores", &format!("{LISTS}{nodes}"));
    let run = on_any_threads(&graph, 1);
    let [sorted, keyed, ranks, sums, befores] =
        ["sorted", "keyed", "ranks", "sums", "befores"].map(|name| integers(&run, name));
    for (row, list) in (0..3000).map(list).enumerate() {
        let mut order = Vec::from_iter(0..list.len() as i32);
        order.sort_by_key(|&at| list[at as usize]);
        assert_eq!(sorted[row], Vec::from_iter(order.iter().map(|&at| list[at as usize])));
        assert!((0..).zip(&order).all(|(rank, &at)| ranks[row][at as usize] == rank));
        order.sort_by_key(|&at| -list[at as usize]);
        assert_eq!(keyed[row], order);
        let sum = |end: usize| list[..end].iter().sum::<i32>();
        assert_eq!(sums[row], Vec::from_iter((1..=list.len()).map(sum)));
        assert_eq!(befores[row], Vec::from_iter((0..list.len()).map(sum)));
    }
}

#[test]
fn zeros_tie_whatever_their_sign_and_nan_comes_last_either_way() {
    let nodes = "emit: emit_burst | count=1\n nan: 0.0 / 0.0\n minus: 0.0 * -1.0\n far: -1.0 / 0.0
        a: array_of | items=6 | item_0<nan | item_1=0 | item_2=2.5 | item_3<minus | item_4<far | item_5=-1
        it: sort_array | array<a\n out := it.order";
    let graph = graph("emit out", nodes);
    assert_eq!(integers(&graph.run(1), "out"), [[4, 5, 1, 3, 2, 0]]);
    assert_eq!(
        integers(&graph.value("it", "descending", true).run(1), "out"),
        [[2, 1, 3, 5, 4, 0]]
    );
}

#[test]
fn particles_are_ranked_and_found_by_rank_and_the_deleted_take_no_part() {
    let nodes = "emit: emit_burst | count=60000\n drawn: random | min=-500 | max=500\n k: floor(x + 0) | x<drawn
        key := k\n doomed: id % 7 == 0\n delete: delete\n thin: if | condition<doomed | then<delete
        some: id % 3 != 0\n r: rank | key<k | where<some\n rank := r\n count := r.count
        after: r + 1 | r<r\n who: particle_at_rank | rank<after | key<k | where<some\n next := who";
    let run = on_any_threads(&graph("emit thin key rank count next", nodes), 1);
    let (ids, keys) = (run.first().ids(), run.scalars("key"));
    let mut order = Vec::from_iter((0..ids.len()).filter(|&row| ids[row] % 3 != 0));
    order.sort_by_key(|&row| keys[row] as i32);
    let mut ranks = vec![-1; ids.len()];
    (0..).zip(&order).for_each(|(rank, &row)| ranks[row] = rank);
    assert_eq!(run.integers("rank"), ranks);
    assert_eq!(run.integers("count")[0], order.len() as i32);
    let next = |rank: &i32| order.get((rank + 1) as usize).map_or(-1, |&row| ids[row] as i32);
    assert_eq!(run.integers("next"), Vec::from_iter(ranks.iter().map(next)));
}

#[test]
fn a_running_sum_goes_in_birth_order_or_by_a_key_and_stays_exact() {
    let nodes = "emit: emit_burst | count=50000\n drawn: random\n value := drawn\n plain: running_sum | value<drawn
        k: id % 100\n odd: id % 2 == 1\n keyed: running_sum | value<drawn | key<k | where<odd
        sum := plain\n before := keyed.before";
    let run = on_any_threads(&graph("emit value sum before", nodes), 1);
    let (values, sums, befores) = (run.scalars("value"), run.scalars("sum"), run.scalars("before"));
    let mut sum = 0.0;
    for (value, found) in values.iter().zip(sums) {
        sum += f64::from(*value);
        assert_eq!(found, sum as f32);
    }
    let mut sum = 0.0;
    for row in (0..100).flat_map(|key| (key..50000).step_by(100)) {
        assert_eq!(befores[row], sum as f32);
        sum += f64::from(values[row]) * (row % 2) as f64;
    }
}

#[test]
fn an_empty_cloud_has_an_order_too() {
    let nodes = "emit: emit_burst | count=0\n r: rank\n rank := r\n s: running_sum\n sum := s
        all: collect | value<s\n list := all";
    assert!(scalars(&graph("emit rank sum list", nodes).run(2), "list").is_empty());
}
