/* Threads share a vocabulary, settings, a chain and a sampler to copy. Meant for ThreadSanitizer.
 */
#include "support/rig.h"
#include "support/rows.h"

#include <pthread.h>

enum { THREADS = 4, SEQUENCES = 8, STEPS = 40, SIZE = 2000 };

typedef struct shared {
    test_rig rig;
    sampler_settings *settings;
    float matrix[SEQUENCES][SIZE];
} shared;

typedef struct job {
    const shared *shared;
    bool failed; /* cmocka's own checks belong to the main thread */
    sampler_token tokens[STEPS][SEQUENCES];
} job;

static bool fork_sequences(const shared *s, const sampler_chain *own, sampler_state **samplers) {
    for (size_t i = 0; i < SEQUENCES; i++) {
        size_t size = 0;
        if (sampler_snapshot(s->rig.sampler, NULL, 0, &size, NULL) ||
            sampler_clone(s->rig.sampler, &samplers[i], NULL) ||
            sampler_reseed(samplers[i], i, NULL) ||
            (i % 2 && sampler_set_chain(samplers[i], own, NULL))) {
            return false;
        }
    }
    return true;
}

static void *decode(void *argument) {
    job *j = argument;
    const shared *s = j->shared;
    sampler_chain *own = NULL;
    sampler_state *samplers[SEQUENCES] = {NULL};
    const sampler_row row = sampler_row_f32(s->matrix[0], SIZE);
    sampler_batch batch = sampler_batch_init(samplers, SEQUENCES, &row, sizeof s->matrix[0]);
    j->failed = sampler_chain_compile(s->settings, s->rig.vocab, &own, NULL) ||
                sampler_workspace_create(s->rig.vocab, &batch.workspace, NULL) ||
                !fork_sequences(s, own, samplers);
    for (size_t step = 0; step < STEPS && !j->failed; step++) {
        j->failed = sampler_sample_batch(&batch, j->tokens[step], NULL, NULL) != SAMPLER_OK;
        for (size_t i = 0; i < SEQUENCES && !j->failed; i++) {
            j->failed = sampler_accept(samplers[i], j->tokens[step][i], NULL) ||
                        sampler_rewind(samplers[i], step % 7 == 6 ? 3 : 0, NULL);
        }
    }
    for (size_t i = 0; i < SEQUENCES; i++) {
        sampler_destroy(samplers[i]);
    }
    sampler_workspace_destroy(batch.workspace);
    sampler_chain_destroy(own);
    return NULL;
}

static void threads_draw_what_one_thread_does(void **state) {
    (void)state;
    static shared s;
    static job jobs[THREADS + 1];
    sampler_vocab_def def = words_def();
    def.size = SIZE;
    s.rig = rig_open_def(&def, "ignore_eos=1 dry_multiplier=1 repetition_penalty=1.2 top_p=0.9 "
                               "stop+=never loop_detection=auto");
    s.settings =
        settings_from("ignore_eos=1 dry_multiplier=1 dry_sequence_breakers+=TO mirostat=2");
    feed_prompt(s.rig.sampler, "0 1 2 0 1");
    for (size_t i = 0; i < SEQUENCES; i++) {
        fill_row(s.matrix[i], SIZE, ROW_FLAT, i);
    }
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        jobs[i].shared = &s;
        assert_int_equal(pthread_create(&threads[i], NULL, decode, &jobs[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    job *alone = &jobs[THREADS];
    alone->shared = &s;
    decode(alone);
    for (size_t i = 0; i < THREADS; i++) {
        assert_false(jobs[i].failed);
        assert_memory_equal(jobs[i].tokens, alone->tokens, sizeof alone->tokens);
    }
    sampler_settings_destroy(s.settings);
    rig_close(&s.rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_draw_what_one_thread_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
