#include "experiments/cli/command.h"

const command *command_at(size_t index) {
    static const command *const commands[] = {
        NULL,
    };
    return index < G_N_ELEMENTS(commands) ? commands[index] : NULL;
}
