/* sampler-inspect's reader of .npy files. Every row that it accepts must lie within the file. */
#include "../../tools/inspect/npy.h"

#include "support/rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    npy_rows rows;
    if (npy_read(data, size, &rows) != NULL) {
        return 0;
    }
    assert_in_range(rows.count, 1, size);
    assert_in_range(rows.length, 1, size);
    test_rig rig = rig_open(rows.length, "nan_policy=ban top_p=0.9");
    for (size_t i = 0; i < rows.count; i++) {
        const sampler_row row = npy_row(&rows, i);
        sampler_token token = 0;
        const sampler_status status = sampler_sample(rig.sampler, &row, &token, NULL);
        assert_true(status == SAMPLER_OK || status == SAMPLER_ERROR_NO_CANDIDATES);
    }
    rig_close(&rig);
    return 0;
}
