// Makes each round of find_moves.cl's moves in `width` columns of B for each work-group.
//
// A work-item holds SHARE elements, so a round has SHARE * WORK_ITEMS / width moves. All of them load
// before any stores, so the group waits for memory once.

KERNEL(WORK_ITEMS) ENTRY(global element_t* b, Layout b_layout, const global int* moves, Layout moves_layout,
                         long columns, int rounds, int width) {
    long across = (columns + width - 1) / width, matrix = get_group_id(0) / across;
    int id = get_local_id(0), step = WORK_ITEMS / width;
    long column = get_group_id(0) % across * width + id % width;
    b += position(b_layout, matrix, 0, column);
    ROLLED for (int round = 0; round < rounds; round++) {
        const global int* own = moves + position(moves_layout, matrix, round, 2 * (id / width));
        int2 move[SHARE];
        Number held[SHARE];
        UNROLL for (int i = 0; i < SHARE; i++) move[i] = column < columns ? vload2(i * step, own) : (int2)0;
        UNROLL for (int i = 0; i < SHARE; i++) {
            if (move[i].x != move[i].y) held[i] = load_element(b + move[i].x * ROW_STRIDE(b_layout));
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        UNROLL for (int i = 0; i < SHARE; i++) {
            if (move[i].x != move[i].y) store_element(b + move[i].y * ROW_STRIDE(b_layout), held[i]);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
