#include "support/workers.h"

#include "support/clock.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* A range is at most this many grains, so that a cancelled loop stops soon. */
enum { MOST_GRAINS = 64, RANGES_PER_THREAD = 16 };

/* Waking a sleeping thread takes about this long, so a thread first spins for as much. */
enum { SPIN_NANOSECONDS = 50000 };

typedef struct job {
    const tn_loop *loop;
    int64_t range;
    _Atomic int64_t next;
    /* The lowest range that failed, times 256, plus its status; or UINT64_MAX. */
    _Atomic uint64_t failure;
    int32_t joined;
    fenv_t environment;
} job;

struct tn_workers {
    /* The fork number of the process in which a loop has the workers, or 0. A claim that was
     * inherited from a parent process is thus no claim. */
    atomic_long claim;
    long fork_number; /* Of the process in which the fields below were set up. */
    pthread_mutex_t mutex;
    pthread_cond_t posted;
    pthread_cond_t drained;
    atomic_long posts;
    atomic_long inside;
    job *job;
    bool stopping;
    int32_t count;
    pthread_t threads[TN_MAX_THREADS];
};

static long fork_number = 1;

static void count_fork(void)
{
    fork_number++;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

/* Ranges start in order, so once one fails, every lower one has started and will finish. */
static void run_ranges(job *work, int32_t thread)
{
    const tn_loop *loop = work->loop;
    while (work->failure == UINT64_MAX) {
        int64_t index = work->next++;
        int64_t begin = index * work->range;
        if (begin >= loop->count)
            return;
        int64_t end = loop->count - begin > work->range ? begin + work->range : loop->count;
        tn_status status =
            *loop->cancel ? TN_CANCELLED : loop->task(loop->data, begin, end, thread);
        if (status == TN_OK)
            continue;
        uint64_t mine =
            (uint64_t)index << 8U | (status == (uint8_t)status ? (uint8_t)status : TN_KERNEL_ERROR);
        uint64_t lowest = work->failure;
        while (mine < lowest && !atomic_compare_exchange_weak(&work->failure, &lowest, mine))
            continue;
    }
}

/* Spins for a while, until whether `counter` is `value` becomes `wanted`. */
static void spin(const atomic_long *counter, long value, bool wanted)
{
    int64_t start = tn_nanoseconds();
    while ((*counter == value) != wanted && tn_nanoseconds() - start < SPIN_NANOSECONDS) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
}

static void *serve(void *data)
{
    tn_workers *workers = data;
    for (long seen = 0;;) {
        spin(&workers->posts, seen, false);
        pthread_mutex_lock(&workers->mutex);
        while (workers->posts == seen)
            pthread_cond_wait(&workers->posted, &workers->mutex);
        seen = workers->posts;
        bool stopping = workers->stopping;
        job *work = workers->job;
        int32_t thread = work && work->joined + 1 < work->loop->threads ? ++work->joined : 0;
        workers->inside += thread > 0;
        pthread_mutex_unlock(&workers->mutex);
        if (stopping)
            return NULL;
        if (thread == 0)
            continue;

        fesetenv(&work->environment);
        run_ranges(work, thread);
        pthread_mutex_lock(&workers->mutex);
        workers->inside--;
        pthread_cond_signal(&workers->drained);
        pthread_mutex_unlock(&workers->mutex);
    }
}

/* If a thread cannot start, the others do its share. */
static void start_threads(tn_workers *workers, int32_t count)
{
    if (workers->fork_number != fork_number) {
        workers->fork_number = fork_number;
        workers->count = 0;
        workers->inside = 0;
        workers->job = NULL;
        pthread_mutex_init(&workers->mutex, NULL);
        pthread_cond_init(&workers->posted, NULL);
        pthread_cond_init(&workers->drained, NULL);
    }
    if (workers->count >= count)
        return;

    /* The host's signals belong on the host's threads. Faults must still reach their handlers. */
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    while (workers->count < count &&
           pthread_create(&workers->threads[workers->count], NULL, serve, workers) == 0)
        workers->count++;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void post(tn_workers *workers, job *work)
{
    pthread_mutex_lock(&workers->mutex);
    workers->job = work;
    workers->stopping = !work;
    pthread_cond_broadcast(&workers->posted);
    workers->posts++;
    pthread_mutex_unlock(&workers->mutex);
}

static void share(tn_workers *workers, job *work)
{
    start_threads(workers, work->loop->threads - 1);
    fegetenv(&work->environment);
    post(workers, work);
    run_ranges(work, 0);

    spin(&workers->inside, 0, true);
    pthread_mutex_lock(&workers->mutex);
    workers->job = NULL;
    while (workers->inside > 0)
        pthread_cond_wait(&workers->drained, &workers->mutex);
    pthread_mutex_unlock(&workers->mutex);
}

tn_status tn_workers_run(tn_workers *workers, const tn_loop *loop)
{
    /* A sliver beyond one grain is not worth waking a thread for. */
    bool shared = loop->threads > 1 && loop->count / 2 >= loop->grain &&
                  atomic_exchange(&workers->claim, fork_number) != fork_number;
    int64_t grains = loop->count / loop->grain + 1;
    if (shared)
        grains = grains / ((int64_t)loop->threads * RANGES_PER_THREAD) + 1;
    job work = {
        .loop = loop,
        .range = loop->grain * (grains < MOST_GRAINS ? grains : MOST_GRAINS),
        .failure = UINT64_MAX,
    };
    if (shared) {
        share(workers, &work);
        workers->claim = 0;
    } else {
        run_ranges(&work, 0);
    }
    return work.failure == UINT64_MAX ? TN_OK : (tn_status)(work.failure & 0xFFU);
}

tn_workers *tn_workers_create(void)
{
    return calloc(1, sizeof(tn_workers));
}

void tn_workers_free(tn_workers *workers)
{
    if (workers && workers->fork_number == fork_number) {
        post(workers, NULL);
        for (int32_t i = 0; i < workers->count; i++)
            pthread_join(workers->threads[i], NULL);
    }
    free(workers);
}
