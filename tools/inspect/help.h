/* What the command says about itself, from the tables of request keys and of settings. */
#ifndef INSPECT_HELP_H
#define INSPECT_HELP_H

void print_help(void);

/* In Markdown, as the manual has it. */
void print_settings_table(void);

#endif
