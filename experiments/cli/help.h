#ifndef EXPERIMENTS_CLI_HELP_H
#define EXPERIMENTS_CLI_HELP_H

#include "experiments/cli/command.h"

void help_for_program(const command *const *commands, FILE *stream);
void help_for_command(const command *chosen, const option_set *options);

#endif
