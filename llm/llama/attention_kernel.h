// The arithmetic of grouped attention, for one token. It knows nothing of ggml.
#pragma once

#if defined(__AVX2__) && defined(__FMA__) && defined(__F16C__) && !defined(CURE_SYSTEM_LLAMA)
#define ATTENTION_BUILT 1

#include <immintrin.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace kernel {

// The width of a head is a multiple of this.
constexpr int tile = 32;

// Keys or values in the cache: a row of 16-bit floats for each cell and head.
struct rows {
    const char *data;
    size_t cell_stride, head_stride;
    int width;
};

struct token {
    rows keys, values;
    // There are heads × group queries: group of them for each head of the keys.
    int heads, group;
    const char *queries;
    size_t query_stride;
    float scale;
    // What is added to each cell's score, as 16-bit floats. Minus infinity hides the cell.
    const uint16_t *mask;
    int cells;
    // A row as wide as the values for each query.
    float *out;
};

namespace detail {

constexpr int lanes = 8;
// Cells are taken a block at a time, few enough to stay in the nearest cache.
constexpr int block = 32;
constexpr uint16_t hidden = 0xfc00;

inline __m256 widen(const char *row, int i) {
    return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i *>(row + 2 * i)));
}

inline float largest(__m256 x) {
    x = _mm256_max_ps(x, _mm256_permute2f128_ps(x, x, 1));
    x = _mm256_max_ps(x, _mm256_permute_ps(x, 0x4e));
    return _mm256_cvtss_f32(_mm256_max_ps(x, _mm256_permute_ps(x, 0xb1)));
}

// totals adds up each of four vectors.
inline __m128 totals(__m256 a, __m256 b, __m256 c, __m256 d) {
    const __m256 ab = _mm256_unpacklo_ps(a, b) + _mm256_unpackhi_ps(a, b);
    const __m256 cd = _mm256_unpacklo_ps(c, d) + _mm256_unpackhi_ps(c, d);
    const __m256 all = _mm256_shuffle_ps(ab, cd, 0x44) + _mm256_shuffle_ps(ab, cd, 0xee);
    return _mm256_castps256_ps128(all) + _mm256_extractf128_ps(all, 1);
}

// exponential is e to the x for x up to 0, as 2^n times a Taylor series of the
// rest. It is 0 below -60, so that no product is a slow denormal, and keeps a NaN.
inline __m256 exponential(__m256 x) {
    const __m256 n = _mm256_round_ps(x * 1.44269504f, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
    const __m256 rest = _mm256_fnmadd_ps(n, _mm256_set1_ps(0.69314718f), x);
    __m256 series = _mm256_set1_ps(1.0f / 720);
    for (float c : {1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f, 1.0f}) {
        series = _mm256_fmadd_ps(series, rest, _mm256_set1_ps(c));
    }
    const __m256i power = _mm256_slli_epi32(_mm256_add_epi32(_mm256_cvtps_epi32(n), _mm256_set1_epi32(127)), 23);
    return _mm256_andnot_ps(_mm256_cmp_ps(x, _mm256_set1_ps(-60), _CMP_LT_OQ), series * _mm256_castsi256_ps(power));
}

// The cells that a token sees, padded to whole blocks with one of them, hidden.
struct visible {
    std::vector<int32_t> cells;
    std::vector<uint16_t> biases;
    int count = 0;

    void find(const uint16_t *mask, int size) {
        cells.resize(std::max<size_t>(cells.size(), size + block));
        biases.resize(cells.size());
        int n = 0, i = 0;
        const auto add = [&](int cell) { cells[n] = cell, biases[n++] = mask[cell]; };
        for (; i + 32 <= size; i += 32) {
            const auto *some = reinterpret_cast<const __m256i *>(mask + i);
            const __m256i none = _mm256_set1_epi16(int16_t(hidden));
            const __m256i bytes = _mm256_packs_epi16(_mm256_cmpeq_epi16(_mm256_loadu_si256(some), none),
                                                     _mm256_cmpeq_epi16(_mm256_loadu_si256(some + 1), none));
            for (uint32_t seen = ~uint32_t(_mm256_movemask_epi8(_mm256_permute4x64_epi64(bytes, 0xd8))); seen != 0; seen &= seen - 1) {
                add(i + __builtin_ctz(seen));
            }
        }
        for (; i < size; i++) {
            if (mask[i] != hidden) {
                add(i);
            }
        }
        for (; n % block != 0; n++) {
            cells[n] = cells[n - 1], biases[n] = hidden;
        }
        count = n;
    }
};

// A softmax that is summed as it goes: its terms are relative to the top score so far.
struct softmax {
    __m256 sum = {};
    float top = -INFINITY;

    // weigh turns a block's scores into weights, and rescales what earlier ones have put in out.
    void weigh(float *scores, const uint16_t *biases, float scale, float *out, int width) {
        __m256 x[block / lanes], most = _mm256_set1_ps(top);
        for (int i = 0; i < block / lanes; i++) {
            x[i] = _mm256_loadu_ps(scores + i * lanes) * scale + widen(reinterpret_cast<const char *>(biases), i * lanes);
            most = _mm256_max_ps(most, x[i]);
        }
        if (const float now = largest(most); now > top) {
            const __m256 shrink = exponential(_mm256_set1_ps(top - now));
            for (int i = 0; i < width; i += lanes) {
                _mm256_storeu_ps(out + i, _mm256_loadu_ps(out + i) * shrink);
            }
            sum *= shrink, top = now;
        }
        for (int i = 0; i < block / lanes; i++) {
            const __m256 weights = exponential(x[i] - top);
            _mm256_storeu_ps(scores + i * lanes, weights);
            sum += weights;
        }
    }
};

// score multiplies N queries with a block of keys, four keys at a time.
template <int N> void score(const token &t, int query, const char *const *keys, float (*scores)[block]) {
    for (int c = 0; c < block; c += 4) {
        __m256 dot[N][4] = {};
        for (int i = 0; i < t.keys.width; i += lanes) {
            __m256 q[N];
            for (int n = 0; n < N; n++) {
                q[n] = _mm256_loadu_ps(reinterpret_cast<const float *>(t.queries + (query + n) * t.query_stride) + i);
            }
            for (int j = 0; j < 4; j++) {
                const __m256 k = widen(keys[c + j], i);
                for (int n = 0; n < N; n++) {
                    dot[n][j] = _mm256_fmadd_ps(q[n], k, dot[n][j]);
                }
            }
        }
        for (int n = 0; n < N; n++) {
            _mm_storeu_ps(scores[n] + c, totals(dot[n][0], dot[n][1], dot[n][2], dot[n][3]));
        }
    }
}

// mix adds a block of values to N rows, by each row's weights.
template <int N> void mix(float *out, int width, const char *const *values, const float (*weights)[block]) {
    for (int i = 0; i < width; i += tile) {
        __m256 sum[N][tile / lanes] = {};
        for (int c = 0; c < block; c++) {
            __m256 w[N];
            for (int n = 0; n < N; n++) {
                w[n] = _mm256_broadcast_ss(&weights[n][c]);
            }
            for (int j = 0; j < tile / lanes; j++) {
                const __m256 v = widen(values[c], i + j * lanes);
                for (int n = 0; n < N; n++) {
                    sum[n][j] = _mm256_fmadd_ps(w[n], v, sum[n][j]);
                }
            }
        }
        for (int n = 0; n < N; n++) {
            for (int j = 0; j < tile / lanes; j++) {
                float *to = out + n * width + i + j * lanes;
                _mm256_storeu_ps(to, _mm256_loadu_ps(to) + sum[n][j]);
            }
        }
    }
}

// One head's rows of one block of cells.
struct gathered {
    const char *keys[block], *values[block];
    const uint16_t *biases;

    // The cells of a conversation are scattered, so the CPU cannot guess what is read next.
    void fetch(const token &t, const visible &seen, int first, int head) {
        constexpr int line = 64;
        const auto locate = [&](const rows &r, int c) {
            const char *row = r.data + seen.cells[first + c] * r.cell_stride + head * r.head_stride;
            for (int byte = 0; byte < 2 * r.width; byte += line) {
                __builtin_prefetch(row + byte, 0, 2);
            }
            return row;
        };
        for (int c = 0; c < block; c++) {
            keys[c] = locate(t.keys, c), values[c] = locate(t.values, c);
        }
        biases = &seen.biases[first];
    }

    template <int N> void apply(const token &t, int query, softmax *sums) const {
        const int width = t.values.width;
        float scores[N][block];
        score<N>(t, query, keys, scores);
        for (int n = 0; n < N; n++) {
            sums[query + n].weigh(scores[n], biases, t.scale, t.out + (query + n) * width, width);
        }
        mix<N>(t.out + query * width, width, values, scores);
    }

    // Three queries at a time are as many as there are registers for.
    void apply(const token &t, int head, softmax *sums) const {
        for (int query = head * t.group, left = t.group; left > 0;) {
            const int n = left == 4 ? 2 : std::min(left, 3);
            n == 3 ? apply<3>(t, query, sums) : n == 2 ? apply<2>(t, query, sums) : apply<1>(t, query, sums);
            query += n, left -= n;
        }
    }
};

} // namespace detail

inline void attend(const token &t) {
    using namespace detail;
    thread_local visible seen;
    thread_local std::vector<softmax> sums;
    const int queries = t.heads * t.group, width = t.values.width;
    seen.find(t.mask, t.cells);
    sums.assign(queries, {});
    std::fill_n(t.out, queries * width, 0.0f);

    // Each block of each head is fetched while the one before it is computed.
    gathered parts[2];
    const int count = seen.count / block * t.heads;
    for (int i = 0; i <= count; i++) {
        if (i < count) {
            parts[i % 2].fetch(t, seen, i / t.heads * block, i % t.heads);
        }
        if (i > 0) {
            parts[(i - 1) % 2].apply(t, (i - 1) % t.heads, sums.data());
        }
    }
    for (int query = 0; query < queries && count > 0; query++) {
        const __m256 sum = sums[query].sum;
        const float share = 1 / _mm_cvtss_f32(totals(sum, sum, sum, sum));
        for (int i = 0; i < width; i++) {
            t.out[query * width + i] *= share;
        }
    }
}

} // namespace kernel

#else
#define ATTENTION_BUILT 0
#endif
