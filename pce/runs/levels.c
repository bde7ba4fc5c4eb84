#include <pcebench/pce/runs.h>

#include "pce/core/memory.h"
#include "pce/runs/runs.h"

size_t pce_runs_levels(const pce_runs *runs, size_t input) {
    const size_t stride = pce_inputs_count(runs->inputs);
    const size_t most = pce_min_size(PCE_MOST_LEVELS, runs->count / 2);
    double levels[PCE_MOST_LEVELS + 1];
    size_t count = 0;
    for (size_t m = 0; m < runs->count && count <= most; m++) {
        const double value = runs->points[m * stride + input];
        size_t k = 0;
        while (k < count && levels[k] != value) {
            k++;
        }
        levels[k] = value;
        count += k == count;
    }
    return count <= most ? count : 0;
}
