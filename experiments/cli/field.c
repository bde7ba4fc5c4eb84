#include "experiments/cli/field.h"

#include "experiments/report/messages.h"

void note_lost_modes(size_t lost, size_t dimension) {
    if (lost > 0) {
        note("modes after the first %zu of %zu are under rounding level, and count as zero",
             dimension - lost, dimension);
    }
}
