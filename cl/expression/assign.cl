// output = RESULT(inputs), element by element, after the totals of each row that FIND_STATISTICS finds.
//
// The output may be the very same elements as an input, but must not overlap one otherwise. With
// statistics, a tile has whole rows. level1/walk.cl has the mapping.

KERNEL(WORK_ITEMS) ENTRY(long4 size, long4 tiling, PARAMETERS) {
    DECLARE_SHARED;
    Team team = team_of(size.s3);
    int step = team.size * WIDTH;
    for (long task = get_group_id(0); task < tile_count(size, tiling); task += get_num_groups(0)) {
        Tile tile = tile_at(task, size, tiling), band = tile;
        for (; band.top < tile.bottom; band.top += team.count) {
            band.bottom = smaller(band.top + team.count, tile.bottom);
            Statistics known;
            FIND_STATISTICS
            long row = band.top + team.index, end = row < band.bottom ? band.right : 0;
            long4 index = index_of(extents, band.matrix, row, 0);
            ROLLED for (long at = band.left + team.member * WIDTH; at < end; at += DEPTH * step) {
                FETCH_PACKS(in, index, at, step, end)
                FOR_EACH_PACK(index, at, step, end) put_result(index, count, RESULT(in[d], &known, ARGUMENTS), ARGUMENTS);
            }
        }
    }
}
