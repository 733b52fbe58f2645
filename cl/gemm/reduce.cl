// C = epilogue(the sum of `splits` partial results), added in an order that only the sizes decide.
//
// Partial s of matrix i is the dense matrix i * splits + s. A work-group takes WORK_ITEMS / team
// elements at a time; `team` work-items, a power of two, share the partials of each.

KERNEL(WORK_ITEMS) ENTRY(const global sum_t* restrict partials, long offset, int splits, int team,
                         OUTPUT_PARAMETERS) {
    local Number shares[WORK_ITEMS];
    int item = get_local_id(0), width = WORK_ITEMS / team, member = item / width;
    long n = size.s2, area = size.s1 * n, count = size.s0 * area;
    for (long first = get_group_id(0) * width; first < count; first += get_num_groups(0) * width) {
        long element = first + item % width, matrix = element / area, within = element - matrix * area;
        Number sum = 0;
        if (element < count) {
            const global sum_t* from = partials + offset + matrix * splits * area + within;
            _Pragma("unroll 4") for (int s = member; s < splits; s += team) sum += load_sum(from + s * area);
        }
#if WORK_ITEMS > 1
        shares[item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member == 0) {
            for (int other = 1; other < team; other++) sum += shares[other * width + item];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        if (member == 0 && element < count) {
            Output out = OUTPUT_OF_MATRIX(matrix);
            store_result(&out, within / n, within % n, sum);
        }
    }
}
