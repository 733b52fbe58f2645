// Uses what a driver must set up for a kernel: the grid, a constant table, both kinds of local memory,
// an argument by value, and a helper for division. With i counting along the rows of the grid,
//
//   results[i] = (i ^ 31) primes[i % 4] + 1000 ((i ^ 1) + terms.x) / terms.w

#define GROUP 32

constant uint primes[4] = {2, 3, 5, 7};

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void machine_code_check(global uint* results, local uint* given, uint4 terms) {
    local uint own[GROUP];
    uint i = get_global_id(1) * get_global_size(0) + get_global_id(0), id = get_local_id(0);
    given[id] = i;
    own[id] = i + terms.x;
    barrier(CLK_LOCAL_MEM_FENCE);
    results[i] = given[id ^ (GROUP - 1)] * primes[i % 4] + own[id ^ 1] * 1000L / terms.w;
}
