#include "experiments/cli/command.h"

extern const command convergence_command;
extern const command recovery_command;
extern const command compare_command;
extern const command fit_command;
extern const command predict_command;
extern const command solve_command;
extern const command model_command;
extern const command kl_command;

const command *command_at(size_t index) {
    static const command *const commands[] = {
        &convergence_command, &recovery_command, &compare_command, &fit_command,
        &predict_command,     &solve_command,    &model_command,   &kl_command,
    };
    return index < G_N_ELEMENTS(commands) ? commands[index] : NULL;
}
