/* The items are dealt into buckets of equal width, whose weights show which one holds a quantile.
 * Hoare's selection then has only that one to search. */
#include "pce/analysis/selection.h"

#include <math.h>
#include <stdbool.h>

enum { BUCKETS = 512 };

/* The value at which the weight from the `upper` or lower end passes `left`. */
static double select_by_weight(pce_weighted_value *items, size_t count, bool upper, double left) {
    while (count > 1) {
        const double pivot = items[(count - 1) / 2].value;
        size_t last = count; /* of the lower part */
        for (size_t first = 0;; first++) {
            while (items[first].value < pivot) {
                first++;
            }
            do {
                last--;
            } while (items[last].value > pivot);
            if (first >= last) {
                break;
            }
            const pce_weighted_value moved = items[first];
            items[first] = items[last];
            items[last] = moved;
        }
        double nearer = 0;
        for (size_t m = upper ? last + 1 : 0; m < (upper ? count : last + 1); m++) {
            nearer += items[m].weight;
        }
        const bool is_above = (left < nearer) == upper;
        left -= left < nearer ? 0 : nearer;
        items += is_above ? last + 1 : 0;
        count = is_above ? count - last - 1 : last + 1;
    }
    return items->value;
}

static inline size_t bucket_of(double value, double low, double factor) {
    const double place = (value - low) * factor;
    return place >= BUCKETS ? BUCKETS - 1 : place > 0 ? (size_t)(int)place : 0;
}

void pce_weighted_quantiles(size_t size, const pce_weighted_value *items, size_t count,
                            const double *probabilities, pce_weighted_value *scratch,
                            double *quantiles) {
    double low = INFINITY, high = -INFINITY, weights[BUCKETS] = {0};
    size_t ends[BUCKETS + 1] = {0};
    for (size_t m = 0; m < size; m++) {
        low = items[m].value < low ? items[m].value : low;
        high = items[m].value > high ? items[m].value : high;
    }
    const double factor = high > low ? BUCKETS / (high - low) : 0;
    for (size_t m = 0; m < size; m++) {
        const size_t bucket = bucket_of(items[m].value, low, factor);
        weights[bucket] += items[m].weight;
        ends[bucket + 1]++;
    }
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        ends[bucket + 1] += ends[bucket];
    }
    for (size_t m = 0; m < size; m++) {
        scratch[ends[bucket_of(items[m].value, low, factor)]++] = items[m];
    }
    for (size_t k = 0; k < count; k++) {
        const bool upper = probabilities[k] > 0.5;
        double left = upper ? 1 - probabilities[k] : probabilities[k];
        size_t first = 0, length = 0;
        for (size_t step = 0; step < BUCKETS; step++) {
            const size_t bucket = upper ? BUCKETS - 1 - step : step;
            const size_t start = bucket > 0 ? ends[bucket - 1] : 0;
            if (ends[bucket] > start) {
                first = start;
                length = ends[bucket] - start;
                if (left < weights[bucket]) {
                    break;
                }
                left -= weights[bucket];
            }
        }
        quantiles[k] = select_by_weight(scratch + first, length, upper, left);
    }
}
