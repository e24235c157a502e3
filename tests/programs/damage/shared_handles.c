/* shared_handles FILE...: threads race to be the first to decode, and must answer as one does. */
#include <pthread.h>

#include "every_query.h"

#define ROUNDS 12
#define THREADS 4

static struct handles shared;
static uint64_t alone[QUESTION_COUNT];
static pthread_barrier_t start;

static void *ask_all(void *first)
{
    pthread_barrier_wait(&start);
    for (int i = 0; i < QUESTION_COUNT; i++) {
        int question = (*(int *)first + i) % QUESTION_COUNT;
        REQUIRE(ask(shared.module, shared.dwarf, question) == alone[question]);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_barrier_init(&start, NULL, THREADS);
    for (int file = 1; file < argc; file++) {
        shared = open_handles(argv[file], NULL);
        for (int i = 0; i < QUESTION_COUNT; i++)
            alone[i] = ask(shared.module, shared.dwarf, i);
        close_handles(shared);
        for (int round = 0; round < ROUNDS; round++) {
            pthread_t threads[THREADS];
            int firsts[THREADS];
            shared = open_handles(argv[file], NULL);
            for (int i = 0; i < THREADS; i++) {
                firsts[i] = round + i * (round < QUESTION_COUNT);
                REQUIRE(pthread_create(&threads[i], NULL, ask_all, &firsts[i]) == 0);
            }
            for (int i = 0; i < THREADS; i++)
                pthread_join(threads[i], NULL);
            close_handles(shared);
        }
    }
    return 0;
}
