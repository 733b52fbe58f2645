// Hopper's tensor copy engine, which moves a whole tile for one instruction and reports to a
// barrier in local memory. It lays stages out exactly as loader.cl does.

#define SYNC_WARP() PTX("bar.warp.sync 0xffffffff;")

INLINE void start_barrier(uint barrier, uint arrivals) {
    __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void arrive(uint barrier) {
    __asm__ volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

INLINE void arrive_expecting(uint barrier, uint bytes) {
    __asm__ volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

// Waits for the end of the barrier's phase of that parity. A new barrier has just ended an odd one.
INLINE void await_phase(uint barrier, uint parity) {
    __asm__ volatile("{\n.reg .pred done;\nagain:\nmbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                     "@!done bra again;\n}" ::"r"(barrier), "r"(parity) : "memory");
}

#define SET_FIELD(field, type, rest, ...) \
    __asm__ volatile(HOPPER_MARK "tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " rest ";\n" \
                     ::__VA_ARGS__ : "memory")
#define SET_AXIS(map, axis, length, box) \
    SET_FIELD("global_dim", "b32", #axis ", %1", "r"(map), "r"((uint)(length))); \
    SET_FIELD("box_dim", "b32", #axis ", %1", "r"(map), "r"((uint)(box))); \
    SET_FIELD("element_stride", "b32", #axis ", 1", "r"(map))

// Describes a factor to the engine. OpenCL gives the host no way to, so a whole warp drafts the
// 128 bytes in local memory and publishes them at `map`. Strides must be positive, or 0 for an
// axis of length 1 or a batch that repeats one matrix.
INLINE void publish_map(ulong map, local uint* draft, const global Input_a* first, bool k_major, int extent,
                        long lines, long depth, long matrices, long line_stride, long k_stride, long batch_stride) {
    uint lane = get_local_id(0) % 32, at = (uint)(size_t)draft;
    draft[lane] = 0;
    SYNC_WARP();
    if (lane == 0) {
        SET_FIELD("global_address", "b64", "%1", "r"(at), "l"((ulong)first));
        SET_FIELD("rank", "b32", "2", "r"(at));
        SET_AXIS(at, 0, k_major ? depth : lines, TILE_K);
        SET_AXIS(at, 1, k_major ? lines : depth, k_major ? extent : TILE_K);
        SET_AXIS(at, 2, batch_stride ? matrices : 1, 1);
        SET_FIELD("global_stride", "b64", "0, %1", "r"(at), "l"((k_major ? line_stride : k_stride) * INPUT_BYTES));
        SET_FIELD("global_stride", "b64", "1, %1", "r"(at), "l"(batch_stride * INPUT_BYTES));
        // Unsigned integers of the input's size, with the 128-byte swizzle and zeros past the edges.
        SET_FIELD("elemtype", "b32", "%1", "r"(at), "n"(INPUT_BYTES / 2));
        SET_FIELD("interleave_layout", "b32", "0", "r"(at));
        SET_FIELD("swizzle_mode", "b32", "3", "r"(at));
        SET_FIELD("fill_mode", "b32", "0", "r"(at));
    }
    SYNC_WARP();
    __asm__ volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
                     ::"l"(map), "r"(at) : "memory");
}

// The engine may still hold what an earlier launch published at the same address.
INLINE void acquire_map(ulong map) {
    __asm__ volatile("{\n.reg .u64 generic;\ncvta.global.u64 generic, %0;\n"
                     "fence.proxy.tensormap::generic.acquire.gpu [generic], 128;\n}" ::"l"(map) : "memory");
    PTX("cp.async.bulk.commit_group;");
    PTX("cp.async.bulk.wait_group.read 0;");
}

INLINE void copy_box(uint to, ulong map, int inner, int outer, int matrix, uint barrier) {
    __asm__ volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];"
                     ::"r"(to), "l"(map), "r"(inner), "r"(outer), "r"(matrix), "r"(barrier) : "memory");
}

// Starts copying `extent` lines by TILE_K of a factor.
INLINE void copy_tile(uint to, ulong map, bool k_major, int extent, int line, int k, int matrix, uint barrier) {
    if (k_major) {
        copy_box(to, map, k, line, matrix, barrier);
    } else {
        for (int span = 0; span < extent; span += TILE_K) copy_box(to + span * 128, map, line + span, k, matrix, barrier);
    }
}
