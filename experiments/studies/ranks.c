#include "experiments/studies/ranks.h"

#include <glib.h>

static bool ranks_launched(void) {
    return g_getenv("OMPI_COMM_WORLD_SIZE") || g_getenv("PMIX_RANK") || g_getenv("PMI_RANK");
}

/* With no process manager, the tasks of srun cannot find each other. */
static pce_status check_alone(pce_error *error) {
    const char *tasks = g_getenv("SLURM_STEP_NUM_TASKS");
    tasks = tasks || !g_getenv("SLURM_STEP_ID") ? tasks : g_getenv("SLURM_NTASKS");
    return tasks && g_ascii_strtoull(tasks, NULL, 10) > 1
               ? pce_fail(
                     error, PCE_INVALID,
                     "srun started %s tasks without PMI, so each would run the whole study in one "
                     "folder; use mpirun or srun --mpi=pmix, or set SLURM_STEP_NUM_TASKS=1 if "
                     "their folders differ",
                     tasks)
               : PCE_OK;
}

#ifdef HAVE_MPI

#include <mpi.h>

enum { LEADER = 0, TAG_REQUEST = 7301, TAG_ANSWER };

/* MPI's own waits spin, which would take a core from the trials. */
enum { PAUSE_MICROSECONDS = 200 };

static void finish_mpi(void) {
    int finished = 0;
    MPI_Finalized(&finished);
    if (!finished) {
        MPI_Finalize();
    }
}

pce_status ranks_join(const char *settings, rank_group *group, pce_error *error) {
    int started = 0, support = 0;
    *group = ONE_RANK;
    MPI_Initialized(&started);
    if (!started && !ranks_launched()) {
        return check_alone(error);
    }
    if (!started) {
        MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &support);
        atexit(finish_mpi);
    }
    MPI_Query_thread(&support);
    if (support < MPI_THREAD_SERIALIZED) {
        return pce_fail(error, PCE_INVALID, "a study needs MPI_THREAD_SERIALIZED");
    }
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &group->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &group->size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &group->on_this_machine);
    MPI_Comm_free(&machine);

    g_autofree char *own = g_compute_checksum_for_string(G_CHECKSUM_SHA256, settings, -1);
    g_autofree char *leaders = g_strdup(own);
    ranks_broadcast(group, leaders, strlen(leaders));
    int same = g_str_equal(own, leaders);
    MPI_Allreduce(MPI_IN_PLACE, &same, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return same ? PCE_OK : pce_fail(error, PCE_INVALID, "the ranks were given different settings");
}

void ranks_broadcast(const rank_group *group, void *bytes, size_t size) {
    if (group->size > 1) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Ibcast(bytes, (int)size, MPI_BYTE, LEADER, MPI_COMM_WORLD, &request);
        int done = 0;
        while (MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) {
            g_usleep(PAUSE_MICROSECONDS);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

uint64_t ranks_ask(const void *request, size_t size) {
    uint64_t answer = 0;
    MPI_Sendrecv(request, (int)size, MPI_BYTE, LEADER, TAG_REQUEST, &answer, 1, MPI_UINT64_T,
                 LEADER, TAG_ANSWER, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return answer;
}

void ranks_sign_off(void) {
    MPI_Send(NULL, 0, MPI_BYTE, LEADER, TAG_REQUEST, MPI_COMM_WORLD);
}

void ranks_serve(const rank_group *group, size_t size,
                 uint64_t (*answer)(void *context, const void *request), void *context) {
    g_autofree void *request = g_malloc(size);
    for (int working = group->size - 1; working > 0;) {
        int arrived = 0, length = 0;
        MPI_Status envelope;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_REQUEST, MPI_COMM_WORLD, &arrived, &envelope);
        if (!arrived) {
            g_usleep(PAUSE_MICROSECONDS);
            continue;
        }
        MPI_Recv(request, (int)size, MPI_BYTE, envelope.MPI_SOURCE, TAG_REQUEST, MPI_COMM_WORLD,
                 &envelope);
        MPI_Get_count(&envelope, MPI_BYTE, &length);
        if (length == 0) {
            working--;
        } else {
            const uint64_t reply = answer(context, request);
            MPI_Send(&reply, 1, MPI_UINT64_T, envelope.MPI_SOURCE, TAG_ANSWER, MPI_COMM_WORLD);
        }
    }
}

#else /* without MPI there is no other rank to talk to */

pce_status ranks_join(const char *settings G_GNUC_UNUSED, rank_group *group, pce_error *error) {
    *group = ONE_RANK;
    return ranks_launched() ? pce_fail(error, PCE_INVALID,
                                       "this build has no MPI, so start it without mpirun or srun")
                            : check_alone(error);
}

void ranks_broadcast(const rank_group *group G_GNUC_UNUSED, void *bytes G_GNUC_UNUSED,
                     size_t size G_GNUC_UNUSED) {
}

uint64_t ranks_ask(const void *request G_GNUC_UNUSED, size_t size G_GNUC_UNUSED) {
    g_assert_not_reached();
}

void ranks_sign_off(void) {
    g_assert_not_reached();
}

void ranks_serve(const rank_group *group G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                 uint64_t (*answer)(void *context, const void *request) G_GNUC_UNUSED,
                 void *context G_GNUC_UNUSED) {
    g_assert_not_reached();
}

#endif
