/* A runtime's worker threads. They start on first use, and again after a fork. */
#ifndef TENON_SUPPORT_WORKERS_H
#define TENON_SUPPORT_WORKERS_H

#include <stdatomic.h>
#include <tenon/call.h>

enum { TN_MAX_THREADS = 1024 };

typedef struct tn_workers tn_workers;

typedef struct tn_loop {
    int64_t count;
    int64_t grain;
    int32_t threads;
    tn_task_fn task;
    void *data;
    const atomic_bool *cancel;
} tn_loop;

/** NULL when out of memory. */
tn_workers *tn_workers_create(void);
void tn_workers_free(tn_workers *workers);

/** Runs the loop on the calling thread, and on the workers unless another loop has them. */
tn_status tn_workers_run(tn_workers *workers, const tn_loop *loop);

#endif
