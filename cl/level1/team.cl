// How a group's work-items share rows, in packs of WIDTH elements.

INLINE long smaller(long a, long b) { return a < b ? a : b; }
INLINE long larger(long a, long b) { return a > b ? a : b; }

// How many elements of the pack at `column` come before `end`.
INLINE int pack_length(long column, long end) { return smaller(end - column, WIDTH); }

// A team is 2^shift neighbouring work-items. With groups of one, all of this folds away.
typedef struct {
    int size, member, index, count;
} Team;

INLINE Team team_of(int shift) {
    int id = WORK_ITEMS == 1 ? 0 : get_local_id(0);
    if (WORK_ITEMS == 1) shift = 0;
    Team team = {1 << shift, id & ((1 << shift) - 1), id >> shift, WORK_ITEMS >> shift};
    return team;
}
