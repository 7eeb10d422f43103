/* Looking a setting up in the table, which is in rows.h. */
#ifndef SMP_SETTINGS_TABLE_H
#define SMP_SETTINGS_TABLE_H

#include "base/linkage.h"
#include "sampler.h"
#include "settings/rows.h"

#define SMP_SETTING_ID(id, ...) SMP_SET_##id,
typedef enum smp_setting {
    SMP_EACH_SETTING(SMP_SETTING_ID) SMP_SETTING_COUNT, /* also stands for no setting */
    SMP_LISTED_SETTING_COUNT = SMP_SET_RULES_REVISION
} smp_setting;

/* A choice reads as the place of its name in its row. */
typedef enum smp_nan_policy { SMP_NAN_ERROR, SMP_NAN_BAN } smp_nan_policy;

typedef enum smp_loop_action {
    SMP_LOOP_ACTION_STOP,
    SMP_LOOP_ACTION_REPORT,
    SMP_LOOP_ACTION_ESCAPE
} smp_loop_action;

typedef enum smp_patience {
    SMP_PATIENCE_NORMAL,
    SMP_PATIENCE_SHORT,
    SMP_PATIENCE_LONG
} smp_patience;

typedef enum smp_setting_trait {
    SMP_TAKES_STRINGS = 1,       /* a list's entries may be these, */
    SMP_TAKES_RUNS = 2,          /* or runs of ids, */
    SMP_TAKES_IDS = 4,           /* or single ids, which resolving moves to a set of ids */
    SMP_REFUSES_1 = 8,           /* a count of copies, where one copy is no repeat */
    SMP_REFUSES_0_LATE = 16,     /* 0 is out of range, but setters pass it: a dialect may read it */
    SMP_KEEPS_SPACE = 32,        /* a string that is text, not a word */
    SMP_UNLIMITED_BELOW_0 = 64,  /* such a value is past every ceiling */
    SMP_UNLIMITED_AT_0 = 128,    /* likewise */
    SMP_IS_WINDOW = 256,         /* on the history, which the server's ceilings may shorten */
    SMP_SAME_IN_EVERY_SPAN = 512 /* its stage learns from every draw */
} smp_setting_trait;

typedef struct smp_setting_row {
    sampler_setting_info info; /* a choice's `values` are its names, with ", " between them */
    double low;
    double high;
    unsigned traits;
    double fallback;
} smp_setting_row;

SMP_INTERNAL const smp_setting_row *smp_setting_row_of(smp_setting setting);

static inline bool smp_setting_has_trait(smp_setting setting, unsigned any_of) {
    return (smp_setting_row_of(setting)->traits & any_of) != 0;
}

SMP_INTERNAL bool smp_setting_is_of_a_stage(smp_setting setting);

/* Whether `in_reasoning` and `in_tool_call` may hold it. */
SMP_INTERNAL bool smp_setting_may_differ_by_span(smp_setting setting);

/* `group` is a stage's name, "chain", "stopping", "loops" or "spans". */
SMP_INTERNAL bool smp_setting_is_in(smp_setting setting, const char *group);

SMP_INTERNAL const char *smp_setting_name(smp_setting setting);
SMP_INTERNAL sampler_setting_type smp_setting_type_of(smp_setting setting);

#endif
