/* The built-in sequential methods are plugins like a caller's. */
#ifndef EXPERIMENTS_STUDIES_SEQUENTIAL_H
#define EXPERIMENTS_STUDIES_SEQUENTIAL_H

#include <pcebench/study.h>

/* The built-in sequential methods by position, NULL past the last. */
const study_plugin *study_sequential_at(size_t index);

#endif
