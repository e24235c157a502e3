#include "cli/profile/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#define QUIET_MILLISECONDS 500
#define MILLISECONDS_BETWEEN_LINES 100
#define CLEAR_LINE "\r\033[K"

static void draw(const clew_profile_progress *progress)
{
    char size[32] = "";
    char naming[48] = "";
    if (progress->size)
        snprintf(size, sizeof size, " of %.0f", (double)progress->size / 1e6);
    if (progress->places_to_name)
        snprintf(naming, sizeof naming, "; naming %" PRIu64 " addresses", progress->places_to_name);
    fprintf(stderr, CLEAR_LINE "clew: read %.0f%s MB, %" PRIu64 " samples%s",
            (double)progress->bytes_read / 1e6, size, progress->samples, naming);
}

/* With the lock held. False if the work is over. */
static bool wait_for(struct progress_line *line, long milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long nanoseconds = until.tv_nsec + milliseconds * 1000000;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    while (!line->latest.is_over && pthread_cond_timedwait(&line->ended, &line->lock, &until) == 0)
        continue;
    return !line->latest.is_over;
}

static void *keep_drawing(void *context)
{
    struct progress_line *line = context;
    bool is_shown = false;
    pthread_mutex_lock(&line->lock);
    for (; wait_for(line, is_shown ? MILLISECONDS_BETWEEN_LINES : QUIET_MILLISECONDS);
         is_shown = true) {
        if (line->is_stale)
            draw(&line->latest);
        line->is_stale = false;
    }
    pthread_mutex_unlock(&line->lock);
    if (is_shown)
        fputs(CLEAR_LINE, stderr);
    return NULL;
}

void show_progress(void *context, const clew_profile_progress *progress)
{
    struct progress_line *line = context;
    pthread_mutex_lock(&line->lock);
    line->latest = *progress;
    line->is_stale = true;
    pthread_mutex_unlock(&line->lock);
    if (!line->has_thread && !progress->is_over)
        line->has_thread = pthread_create(&line->thread, NULL, keep_drawing, line) == 0;
    if (line->has_thread && progress->is_over) {
        pthread_cond_signal(&line->ended);
        pthread_join(line->thread, NULL);
    }
}
