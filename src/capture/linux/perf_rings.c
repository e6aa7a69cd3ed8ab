#include "capture/linux/perf_rings.h"

#include "base/clock.h"
#include "base/containers.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    // Past this the rings are left to fill, and the kernel counts what it then drops.
    MAX_QUEUED_BYTES = 128 << 20,
    LONGEST_PAUSE_MS = 100,
};

struct hl_perf_rings {
    struct perf_event_mmap_page **rings;
    size_t mapped_bytes;
    uint64_t pause_ns;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stop_signal;
    bool has_thread, is_stopping;
    struct hl_text queue;
};

static void empty_rings(struct hl_perf_rings *rings) {
    HL_FOREACH (each, rings->rings) {
        struct perf_event_mmap_page *ring = *each;
        const char *data = (const char *)ring + ring->data_offset;
        uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
        size_t start = ring->data_tail % ring->data_size, size_bytes = head - ring->data_tail;
        size_t before_wrap = HL_MIN(size_bytes, ring->data_size - start);
        hl_text_append(&rings->queue, data + start, before_wrap);
        hl_text_append(&rings->queue, data, size_bytes - before_wrap);
        __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    }
}

static void *keep_rings_empty(void *argument) {
    struct hl_perf_rings *rings = argument;
    pthread_mutex_lock(&rings->lock);
    while (!rings->is_stopping) {
        if (rings->queue.length < MAX_QUEUED_BYTES)
            empty_rings(rings);
        uint64_t wake_ns = hl_now_ns() + rings->pause_ns;
        struct timespec wake = {(time_t)(wake_ns / HL_NS_PER_S), (long)(wake_ns % HL_NS_PER_S)};
        pthread_cond_clockwait(&rings->stop_signal, &rings->lock, CLOCK_MONOTONIC, &wake);
    }
    pthread_mutex_unlock(&rings->lock);
    return NULL;
}

static void unmap_rings(struct hl_perf_rings *rings) {
    HL_FOREACH (ring, rings->rings)
        munmap(*ring, rings->mapped_bytes);
    arrfree(rings->rings);
}

static bool map_rings(struct hl_perf_rings *rings, const int *fds, size_t ring_bytes) {
    rings->mapped_bytes = ring_bytes + sysconf(_SC_PAGESIZE);
    HL_FOREACH (fd, fds) {
        void *ring = mmap(NULL, rings->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
        if (ring == MAP_FAILED) {
            unmap_rings(rings);
            return false;
        }
        arrput(rings->rings, ring);
    }
    return true;
}

struct hl_perf_rings *hl_perf_rings_create(const int *fds, size_t *ring_bytes, size_t bytes_per_s) {
    struct hl_perf_rings *rings = hl_alloc(1, sizeof *rings);
    while (!map_rings(rings, fds, *ring_bytes)) {
        *ring_bytes /= 2;
        if (*ring_bytes < (size_t)sysconf(_SC_PAGESIZE)) {
            free(rings);
            return NULL;
        }
    }
    uint64_t fill_ns = *ring_bytes * HL_NS_PER_S / bytes_per_s;
    rings->pause_ns = HL_MAX(HL_NS_PER_MS, HL_MIN(fill_ns / 4, LONGEST_PAUSE_MS * HL_NS_PER_MS));
    pthread_mutex_init(&rings->lock, NULL);
    pthread_cond_init(&rings->stop_signal, NULL);
    rings->has_thread = pthread_create(&rings->thread, NULL, keep_rings_empty, rings) == 0;
    return rings;
}

void hl_perf_rings_take(struct hl_perf_rings *rings, struct hl_text *records) {
    pthread_mutex_lock(&rings->lock);
    empty_rings(rings);
    struct hl_text spare = *records;
    *records = rings->queue;
    rings->queue = spare;
    rings->queue.length = 0;
    pthread_mutex_unlock(&rings->lock);
}

void hl_perf_rings_destroy(struct hl_perf_rings *rings) {
    if (!rings)
        return;
    pthread_mutex_lock(&rings->lock);
    rings->is_stopping = true;
    pthread_cond_signal(&rings->stop_signal);
    pthread_mutex_unlock(&rings->lock);
    if (rings->has_thread)
        pthread_join(rings->thread, NULL);
    unmap_rings(rings);
    hl_text_deinit(&rings->queue);
    free(rings);
}
