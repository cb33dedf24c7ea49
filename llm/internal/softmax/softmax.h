#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    float sum, moment;
} softmax_sums;

float softmax_peak(const float *logits, int count);
softmax_sums softmax_weigh(float *weights, const float *logits, int count, float top, float factor);

#ifdef __cplusplus
}
#endif
