/* OpenAI's API: vLLM's reading of it, but for a top_p of 0, which keeps one token. */
#include "config/dialect.h"

smp_dialect smp_openai_dialect(void) {
    smp_dialect dialect = smp_vllm_dialect();
    for (size_t at = 0; at < SMP_COUNT_OF(dialect.reinterpretations); at++) {
        if (dialect.reinterpretations[at].setting == SMP_SET_TOP_P) {
            dialect.reinterpretations[at].verdict = SMP_READ_SILENTLY;
        }
    }
    return dialect;
}
