#include "control/control.h"

#include "control/escape.h"

bool smp_control_accept(const smp_control *control, smp_event_log *log, bool in_loop) {
    const smp_loop_action action = control->rules->loop_action;
    return in_loop && action != SMP_LOOP_ACTION_REPORT &&
           !(action == SMP_LOOP_ACTION_ESCAPE && smp_escape_try(control, log));
}

smp_constraint smp_control_constraint(const smp_control *control) {
    return smp_escape_is_banning(control) ? SMP_CONSTRAINT_PHRASES : SMP_CONSTRAINT_NONE;
}

void smp_control_constrain(const smp_control *control, smp_constraint level,
                           smp_candidates *candidates) {
    if (level != SMP_CONSTRAINT_NONE) {
        smp_escape_ban(control, level == SMP_CONSTRAINT_PHRASES, candidates);
    }
}

uint64_t smp_control_held_from(const smp_control *control) {
    return smp_text_safe_end(control->text, smp_output(control->history),
                             smp_output_length(control->history));
}
