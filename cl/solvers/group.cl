// Reductions over a work-group, in a fixed order. Every work-item calls them, and gets the result.
// `room` has a place for each work-item, and is free again on return.

#define GROUP_REDUCTION(name, type, combined) \
    INLINE type name(type x, local type* room) { \
        int id = get_local_id(0); \
        room[id] = x; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        for (int i = id + 16; id < 16 && i < WORK_ITEMS; i += 16) { \
            type y = room[i]; \
            room[id] = x = combined; \
        } \
        barrier(CLK_LOCAL_MEM_FENCE); \
        x = room[0]; \
        for (int i = 1; i < min(16, WORK_ITEMS); i++) { \
            type y = room[i]; \
            x = combined; \
        } \
        barrier(CLK_LOCAL_MEM_FENCE); \
        return x; \
    }

GROUP_REDUCTION(group_sum, Real, x + y)
GROUP_REDUCTION(group_largest, Real, larger(x, y))
GROUP_REDUCTION(group_least, int, min(x, y))
