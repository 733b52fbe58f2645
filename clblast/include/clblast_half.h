/* Conversions between float and the 16-bit type of the half routines. */
#ifndef KILNBLAS_CLBLAST_HALF_H
#define KILNBLAS_CLBLAST_HALF_H

#include <stdint.h>
#include <string.h>

typedef unsigned short half;

/* Rounds to nearest, ties to even. */
static inline half FloatToHalf(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t sign = (bits >> 16) & 0x8000, size = bits & 0x7fffffff;
    int exponent = (int)(size >> 23) - 112;
    if (size > 0x7f800000) return (half)(sign | 0x7e00);
    if (exponent > 30) return (half)(sign | 0x7c00);
    if (exponent < -10) return (half)sign;
    /* A subnormal result keeps fewer bits. The leading one adds 1 to a normal result's exponent. */
    int dropped = exponent > 0 ? 13 : 14 - exponent;
    uint32_t digits = (size & 0x7fffff) | 0x800000;
    uint32_t rounded = (digits + (1u << (dropped - 1)) - 1 + ((digits >> dropped) & 1)) >> dropped;
    return (half)(sign | (rounded + (exponent > 0 ? (uint32_t)(exponent - 1) << 10 : 0)));
}

static inline float HalfToFloat(half value) {
    uint32_t exponent = (value >> 10) & 31u, digits = value & 1023u;
    uint32_t bits = (exponent == 31 ? 255 : exponent + 112) << 23 | digits << 13;
    float size;
    memcpy(&size, &bits, sizeof size);
    if (exponent == 0) size = (float)digits / 16777216.0f;
    return value & 0x8000 ? -size : size;
}

#endif
