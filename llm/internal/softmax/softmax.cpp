// Written in the compiler's vector types, which become those of the CPU that it builds for.
#include "softmax.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace {

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX2__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif
typedef float floats __attribute__((vector_size(4 * lanes)));
typedef int32_t ints __attribute__((vector_size(4 * lanes)));

// each shows visit the logits a vector at a time, the last padded with minus infinity.
template <class Visit> inline void each(const float *logits, int count, Visit visit) {
    floats x;
    int i = 0;
    for (; i + lanes <= count; i += lanes) {
        std::memcpy(&x, logits + i, sizeof x);
        visit(x, i, lanes);
    }
    if (i < count) {
        floats last = floats{} - INFINITY;
        std::memcpy(&last, logits + i, (count - i) * sizeof(float));
        visit(last, i, count - i);
    }
}

} // namespace

float softmax_peak(const float *logits, int count) {
    floats most = floats{} - INFINITY;
    ints unordered = {};
    each(logits, count, [&](const floats &x, int, int) { most = x > most ? x : most, unordered |= x != x; });
    float peak = -INFINITY;
    for (int i = 0; i < lanes; i++) {
        if (unordered[i]) {
            return NAN;
        }
        peak = std::max(peak, most[i]);
    }
    return peak;
}

softmax_sums softmax_weigh(float *weights, const float *logits, int count, float top, float factor) {
    constexpr float deepest = -80;    // whose exponential is not yet a slow denormal
    constexpr float whole = 0x1.8p23; // adding this leaves the nearest integer in the lowest bits
    floats sum = {}, moment = {};
    each(logits, count, [&](const floats &logit, int i, int n) {
        floats x = (logit - top) * factor;
        x = x > deepest ? x : floats{} + deepest;
        // e^x is a power of two, times a Taylor series of the rest.
        const floats power = x * 1.44269504f + whole, rest = x - (power - whole) * 0.69314718f;
        const floats square = rest * rest, high = square * (1.0f / 720) + (rest * (1.0f / 120) + 1.0f / 24);
        const floats series = (high * square + (rest * (1.0f / 6) + 0.5f)) * square + (rest + 1);
        const floats weight = series * (floats)(((ints)power + 127) << 23);
        sum += weight, moment += weight * x;
        if (weights != nullptr) {
            std::memcpy(weights + i, &weight, n * sizeof(float));
        }
    });
    softmax_sums sums = {};
    for (int i = 0; i < lanes; i++) {
        sums.sum += sum[i], sums.moment += moment[i];
    }
    return sums;
}
