// Intel's XMX units, through cl_intel_subgroup_matrix_multiply_accumulate. An instruction takes 16
// of k. Each lane holds a column of B and of the sums, and a share of each of A's 8 rows.

#define ATTRIBUTES __attribute__((intel_reqd_sub_group_size(SUB_GROUP)))
#define SUB_GROUP_ID get_sub_group_id()
#define LANE get_sub_group_local_id()
#define KEEP_ORDER
#define SUM_ROW(lane, s) (s)
#define LANE_CHUNKS 2

#if SUB_GROUP == 8
typedef int8 Rows;
#define READ_ROWS(from) as_int8(intel_sub_group_block_read8((const local uint*)(from)))
#else
typedef short8 Rows;
#define READ_ROWS(from) as_short8(intel_sub_group_block_read_us8((const local ushort*)(from)))
#endif

#if BF16
#define MULTIPLY(sums, a, b) sums = intel_sub_group_bf16_bf16_matrix_mad_k16(a, as_int8(b), sums)
#else
#define MULTIPLY(sums, a, b) sums = intel_sub_group_f16_f16_matrix_mad_k16(a, as_int8(b), sums)
#endif
