#include "pce/campaign/guides.h"

#include "pce/campaign/ledger.h"
#include "pce/fitting/field/modes.h"

#include <math.h>

enum { MOST_MODES = 4, MOST_OTHERS = 4 };

/* Lists the outputs that vary, but are not among the modes'. Those are in ascending order. */
static size_t list_others(const pce_run_table *runs, const pce_modes *modes, size_t *others) {
    size_t count = 0;
    for (size_t k = 0, shared = 0; k < runs->output_count; k++) {
        if (shared < modes->output_count && modes->outputs[shared] == k) {
            shared++;
        } else if (pce_output_varies(runs, k)) {
            others[count++] = k;
        }
    }
    return count;
}

pce_status pce_find_guides(const pce_run_table *runs, pce_arena *arena, pce_run_table *guides,
                           size_t *mode_count, pce_error *error) {
    pce_modes modes;
    const pce_status status = pce_find_modes(runs, arena, &modes, error);
    size_t *others = PCE_NEW(arena, size_t, runs->output_count);
    double *values = PCE_NEW(arena, double, (runs->count * (MOST_MODES + MOST_OTHERS)));
    if (status != PCE_OK || arena->failed) {
        return status != PCE_OK ? status : pce_out_of_memory(error);
    }
    const size_t other_count = list_others(runs, &modes, others);
    const size_t taken = pce_min_size(other_count, MOST_OTHERS);
    *mode_count = pce_min_size(modes.mode_count, MOST_MODES);
    *guides = (pce_run_table){runs->inputs, runs->count, runs->points, *mode_count + taken,
                              .values = values};
    for (size_t m = 0; m < runs->count; m++) {
        for (size_t j = 0; j < *mode_count; j++) {
            *values++ = modes.scores[m * modes.mode_count + j] / sqrt((double)modes.output_count);
        }
        for (size_t j = 0; j < taken; j++) {
            const size_t output = others[(runs->count + j * other_count / taken) % other_count];
            *values++ = runs->values[m * runs->output_count + output];
        }
    }
    return PCE_OK;
}
