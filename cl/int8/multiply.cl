// Adds the products of two Chunks of 16 int8 to a Partial, whose `total` is their sum.
//
// With VECTORS the sums stay apart, in the form that a CPU multiplies and adds in one instruction.
// With NATIVE a GPU's dot-product instruction is used, if its compiler shows that it has one.

#if VECTORS

typedef char16 Chunk;
typedef int8 Partial;

INLINE Partial add_products(Chunk a, Chunk b, Partial sums) {
#if defined(__AVX2__) && defined(__clang__)
    // PoCL's compiler does not find this instruction by itself.
    return sums + __builtin_ia32_pmaddwd256(__builtin_convertvector(a, short16), __builtin_convertvector(b, short16));
#else
    int16 products = convert_int16(a) * convert_int16(b);
    return sums + (products.even + products.odd);
#endif
}

INLINE int total(Partial sums) {
    int4 halves = sums.lo + sums.hi;
    return halves.x + halves.y + halves.z + halves.w;
}

#else

#if ARM && defined(cl_arm_integer_dot_product_int8)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#endif

typedef int4 Chunk;
typedef int Partial;

INLINE int add_four_products(int a, int b, int sum) {
#if NVIDIA
    __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
#elif NATIVE && (defined(__GFX11__) || defined(__GFX12__))
    return __builtin_amdgcn_sudot4(true, a, true, b, sum, false);
#elif NATIVE && (defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) \
                 || defined(__gfx942__) || defined(__gfx950__) || defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__) \
                 || defined(__gfx1033__) || defined(__gfx1034__) || defined(__gfx1035__) || defined(__gfx1036__))
    return __builtin_amdgcn_sdot4(a, b, sum, false);
#elif ARM && defined(cl_arm_integer_dot_product_int8)
    return sum + arm_dot(as_char4(a), as_char4(b));
#elif NATIVE && defined(cl_khr_integer_dot_product) && defined(__opencl_c_integer_dot_product_input_4x8bit)
    return sum + dot(as_char4(a), as_char4(b));
#else
    int4 products = convert_int4(as_char4(a)) * convert_int4(as_char4(b));
    return sum + products.x + products.y + products.z + products.w;
#endif
}

INLINE Partial add_products(Chunk a, Chunk b, Partial sum) {
    sum = add_four_products(a.y, b.y, add_four_products(a.x, b.x, sum));
    return add_four_products(a.w, b.w, add_four_products(a.z, b.z, sum));
}

INLINE int total(Partial sum) { return sum; }

#endif
