/* smp_check_setting is declared in settings/settings.h. */
#include "settings/settings.h"
#include "vocab/vocab.h"
