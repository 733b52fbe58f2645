// A work-item takes DEPTH packs of a row at a time, `step` apart, and loads all before it uses any.

// Gives the statement that follows `d`, the pack's `count` of elements, and its column in `index`.
#define FOR_EACH_PACK(index, at, step, end) \
    UNROLL for (int d = 0, count; d < DEPTH; d++) \
        if (index.s3 = at + d * step, count = pack_length(index.s3, end), index.s3 < end)

#define FETCH_PACKS(in, index, at, step, end) \
    Inputs in[DEPTH]; \
    FOR_EACH_PACK(index, at, step, end) in[d] = inputs_at(index, count, ARGUMENTS);

// Room for one work-item's total of any type.
typedef struct {
    SHARED_FIELDS
} Shared;
