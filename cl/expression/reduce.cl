// Totals of an expression's values, each divided by `divisor`: one for each row of a tile, for each
// of its columns, or for all of it.
//
// The output's index along the reduced axis counts the tiles, so another launch can fold those.
// level1/walk.cl has the mapping.

enum { EACH_ROW, EACH_COLUMN, WHOLE_TILE };

KERNEL(WORK_ITEMS) ENTRY(long4 size, long4 tiling, int totals, long divisor, PARAMETERS) {
    DECLARE_SHARED;
    Team team = team_of(size.s3);
    long rows = totals == EACH_ROW ? team.count : tiling.s0;
    long columns = totals == EACH_COLUMN ? team.size * WIDTH : tiling.s1;
    int spacing = totals == EACH_COLUMN ? team.size : 1;
    int sharers = totals == EACH_ROW ? team.size : WORK_ITEMS / spacing;
    int rank = WORK_ITEMS == 1 ? 0 : get_local_id(0) / spacing % sharers;
    Statistics none;

    for (long task = get_group_id(0); task < tile_count(size, tiling); task += get_num_groups(0)) {
        Tile tile = tile_at(task, size, tiling), part = tile;
        while (part.top < tile.bottom) {
            part.bottom = smaller(part.top + rows, tile.bottom);
            part.right = smaller(part.left + columns, tile.right);
            Total_result total = share_result(part, team, &none, ARGUMENTS);
            if (totals != EACH_COLUMN) total = across_lanes_result(total);
            total = across_items_result(total, shared, rank, sharers, spacing);

            long4 index = (long4)(0, 0, 0, task);
            int count = 1;
            if (totals == EACH_ROW) {
                index = index_of(extents, part.matrix, part.top + team.index, quotient(tile.left, tiling.s1));
                count = part.top + team.index < part.bottom;
            } else if (totals == EACH_COLUMN) {
                index = index_of(extents, part.matrix, 0, part.left + team.member * WIDTH);
                index.s2 = quotient(tile.top, tiling.s0);
                count = pack_length(index.s3, part.right);
            }
            if (rank == 0 && count > 0) {
#ifdef SHRUNK
                if (divisor != 1) total.value = SHRUNK(total.value, divisor);
#endif
                put_result(index, count, total.value, ARGUMENTS);
#if HAS_POSITIONS
                put_position(index, count, total.position, ARGUMENTS);
#endif
            }

            part.left = part.right < tile.right ? part.right : tile.left;
            if (part.left == tile.left) part.top = part.bottom;
        }
    }
}
