#include "pce/campaign/ledger.h"

#include <math.h>
#include <string.h>

pce_status pce_ledger_append(pce_ledger *ledger, pce_entry_list *list, size_t count,
                             const double *points, pce_error *error) {
    const size_t dimension = pce_inputs_count(ledger->inputs);
    if (list->count + count > list->capacity) {
        pce_entry_list larger = {list->count, 2 * list->count + count, NULL, NULL};
        larger.entries = PCE_NEW(&ledger->arena, pce_entry, larger.capacity);
        larger.points = PCE_NEW(&ledger->arena, double, (larger.capacity * dimension));
        if (ledger->arena.failed) {
            return pce_out_of_memory(error);
        }
        for (size_t m = 0; m < list->count; m++) {
            larger.entries[m] = list->entries[m];
            larger.entries[m].point = memcpy(larger.points + m * dimension, list->entries[m].point,
                                             dimension * sizeof(double));
        }
        *list = larger;
    }
    for (size_t m = 0; m < count; m++, list->count++) {
        list->entries[list->count].point =
            memcpy(list->points + list->count * dimension, points + m * dimension,
                   dimension * sizeof(double));
    }
    return PCE_OK;
}

static void copy_or_unknown(size_t count, const double *numbers, double *copy) {
    for (size_t k = 0; k < count; k++) {
        copy[k] = numbers ? numbers[k] : NAN;
    }
}

static const pce_entry *entry_at(const pce_ledger *ledger, size_t position) {
    return position < ledger->own.count ? &ledger->own.entries[position]
                                        : &ledger->asked.entries[position - ledger->own.count];
}

pce_status pce_ledger_snapshot(const pce_ledger *ledger, pce_snapshot *snapshot, pce_error *error) {
    const size_t dimension = pce_inputs_count(ledger->inputs), width = ledger->output_count;
    const size_t total = ledger->own.count + ledger->asked.count;
    size_t told = 0, slopes = 0;
    for (size_t m = 0; m < total; m++) {
        told += entry_at(ledger, m)->told;
        slopes = entry_at(ledger, m)->gradients ? width * dimension : slopes;
    }
    pce_arena arena = {0};
    double *points = PCE_NEW(&arena, double, (total * dimension)); /* the told, then the rest */
    double *values = PCE_NEW(&arena, double, (told * width));
    double *gradients = PCE_NEW(&arena, double, (told * slopes));
    size_t *ids = PCE_NEW(&arena, size_t, told);
    if (arena.failed) {
        return pce_arena_fail(&arena, error);
    }
    for (size_t m = 0, row = 0, out_row = told; m < total; m++) {
        const pce_entry *entry = entry_at(ledger, m);
        memcpy(points + (entry->told ? row : out_row++) * dimension, entry->point,
               dimension * sizeof(double));
        if (entry->told) {
            copy_or_unknown(width, entry->values, values + row * width);
            copy_or_unknown(slopes, entry->gradients, gradients + row * slopes);
            ids[row++] = m < ledger->own.count ? 0 : m - ledger->own.count + 1;
        }
    }
    pce_arena_free(&snapshot->arena);
    *snapshot = (pce_snapshot){.arena = arena,
                               .runs = {ledger->inputs, told, points, width, ledger->names, values,
                                        .gradients = slopes > 0 ? gradients : NULL,
                                        .designed = told > ledger->own.count},
                               .ids = ids,
                               .out_count = total - told};
    return PCE_OK;
}

bool pce_output_varies(const pce_run_table *runs, size_t output) {
    double least = INFINITY, most = -INFINITY;
    for (size_t m = 0; m < runs->count && least >= most; m++) {
        least = fmin(least, runs->values[m * runs->output_count + output]);
        most = fmax(most, runs->values[m * runs->output_count + output]);
    }
    return least < most;
}
