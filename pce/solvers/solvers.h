/* The built-in solvers. table.c lists them. */
#ifndef PCE_SOLVERS_SOLVERS_H
#define PCE_SOLVERS_SOLVERS_H

#include <pcebench/pce/solver.h>

extern const pce_solver pce_solver_adaptive;
extern const pce_solver pce_solver_bpdn;
extern const pce_solver pce_solver_wl1;
extern const pce_solver pce_solver_ls;
extern const pce_solver pce_solver_omp;
extern const pce_solver pce_solver_sp;
extern const pce_solver pce_solver_lars;
extern const pce_solver pce_solver_bcs;

#endif
