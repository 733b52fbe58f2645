// Turns each round of `swaps` row swaps into twice as many moves that can be made at once. Swap i
// exchanges row i with row pivots[i] - 1 - first, and they are made in turn, or `backwards`.
//
// A work-item follows one of the rows that a round names back to where its contents start. A move is its
// source and its target, which are equal if there is nothing to do.

KERNEL(WORK_ITEMS) ENTRY(const global int* pivots, Layout pivots_layout, global int* moves, Layout moves_layout,
                         int count, int first, int backwards, int swaps) {
    local int others[MOST_SWAPS];
    int groups = 2 * swaps / WORK_ITEMS, rounds = (count - 1) / swaps + 1, task = get_group_id(0) / groups;
    int matrix = task / rounds, round = task % rounds, move = get_group_id(0) % groups * WORK_ITEMS + get_local_id(0);
    int top = (backwards ? rounds - 1 - round : round) * swaps, made = min(swaps, count - top);
    for (int i = get_local_id(0); i < made; i += WORK_ITEMS) others[i] = pivots[position(pivots_layout, matrix, 0, top + i)] - 1 - first;
    barrier(CLK_LOCAL_MEM_FENCE);
    int own = move % swaps, target = own >= made ? -1 : move < swaps ? top + own : others[own], source = target;
    // A row that is named twice moves once.
    bool is_repeat = move >= swaps && target >= top && target - top < made;
    _Pragma("unroll 8") for (int turn = 0; turn < made; turn++) {
        int i = backwards ? turn : made - 1 - turn, other = others[i];
        is_repeat |= move >= swaps && i < own && other == target;
        source = source == top + i ? other : source == other ? top + i : source;
    }
    vstore2((int2)(is_repeat ? target : source, target), move, moves + position(moves_layout, matrix, round, 0));
}
