#include "experiments/cli/field.h"

#include "experiments/cli/messages.h"

const option field_options[] = {
    {"mean", "A", "mean of log a", OPTION_REAL(fwd_settings, mean), .preset = "0.1"},
    {"sigma", "S", "scale of log a about its mean", OPTION_REAL(fwd_settings, sigma),
     .preset = "1"},
    {"length", "L", "correlation length of log a", OPTION_REAL(fwd_settings, length),
     .preset = "0.1"},
    {0}};

void note_lost_modes(size_t lost, size_t dimension) {
    if (lost > 0) {
        note("modes after the first %zu of %zu are under rounding level, and count as zero",
             dimension - lost, dimension);
    }
}
