#include "pce/runs/bounds.h"

enum { LEAST_SHARERS = 3 };

static bool varies_at(const pce_runs *runs, size_t input, double value) {
    const size_t dimension = pce_inputs_count(runs->inputs);
    double seen[LEAST_SHARERS];
    size_t count = 0;
    for (size_t m = 0; m < runs->count && count < LEAST_SHARERS; m++) {
        const double x = runs->points[m * dimension + input];
        bool is_new = runs->values[m] == value;
        for (size_t k = 0; is_new && k < count; k++) {
            is_new = seen[k] != x;
        }
        if (is_new) {
            seen[count++] = x;
        }
    }
    return count == LEAST_SHARERS;
}

/* Discrete inputs alone give few values, and so ties, whatever the model. */
static bool is_plateau(const pce_runs *runs, double value) {
    bool any_continuous = false;
    for (size_t i = 0; i < pce_inputs_count(runs->inputs); i++) {
        if (!pce_input_is_discrete(pce_inputs_at(runs->inputs, i))) {
            if (!varies_at(runs, i, value)) {
                return false;
            }
            any_continuous = true;
        }
    }
    return any_continuous;
}

/* The greatest of sign × value under `limit`, and how many runs have it. */
static size_t greatest_under(const pce_runs *runs, double sign, double limit, double *greatest) {
    size_t count = 0;
    *greatest = -INFINITY;
    for (size_t m = 0; m < runs->count; m++) {
        const double value = sign * runs->values[m];
        if (value < limit && value >= *greatest) {
            count = value > *greatest ? 1 : count + 1;
            *greatest = value;
        }
    }
    return count;
}

static double bound_towards(const pce_runs *runs, double sign) {
    double extreme = 0, next = 0;
    const size_t at_extreme = greatest_under(runs, sign, INFINITY, &extreme);
    const size_t at_next = greatest_under(runs, sign, extreme, &next);
    const bool holds = at_next > 0 && at_extreme >= at_next && is_plateau(runs, sign * extreme);
    return sign * (holds ? extreme : INFINITY);
}

pce_interval pce_runs_bounds(const pce_runs *runs) {
    return (pce_interval){bound_towards(runs, -1), bound_towards(runs, 1)};
}
