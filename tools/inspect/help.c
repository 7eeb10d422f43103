#include "help.h"

#include "keys.h"

#include <sampler.h>

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 28 };

static const char INTRODUCTION[] =
    "usage: sampler-inspect [--json] [FLAG]... [FILE]\n"
    "\n"
    "Shows what a set of settings does to a row of logits or a stream of tokens.\n"
    "\n"
    "It serves JSON requests from FILE or standard input, each starting a line. Flags fill in what "
    "a\n"
    "request leaves out. Without FILE, flags that give logits or output are the one request, and "
    "so\n"
    "is --explain without --json; a FILE of - still reads standard input.\n"
    "\n"
    "  sampler-inspect --logits 1,3,2,-inf --top-k 2 --temperature 0.7\n"
    "  sampler-inspect --model generation_config.json --dialect transformers --explain\n"
    "  echo '{\"settings\": {\"top_p\": 0.9}, \"logits\": [1, 3, 2]}' | sampler-inspect --json\n"
    "\n"
    "Exit status: 0 if every request was served, 1 if any got an error, 2 for a wrong call.\n"
    "\n"
    "Options\n"
    "  --json                    one JSON reply a line, in place of tables\n"
    "  --list-settings           every setting with its aliases and default, in Markdown\n"
    "  --version, -h, --help\n"
    "\n"
    "Keys of a request (a LIST is 1,2,3 or a JSON array)\n";

static void print_flag(const char *name, const char *placeholder, const char *help) {
    (void)fputs("  --", stdout);
    for (const char *at = name; *at != '\0'; at++) {
        (void)putchar(*at == '_' ? '-' : *at);
    }
    (void)printf(" %-*s %s", HELP_COLUMN - (int)(strlen("  --  ") + strlen(name)), placeholder,
                 help);
}

void print_help(void) {
    (void)fputs(INTRODUCTION, stdout);
    const request_key *key = NULL;
    for (size_t index = 0; (key = request_key_at(index)) != NULL; index++) {
        print_flag(key->name, key->placeholder, key->help);
        (void)putchar('\n');
    }
    (void)puts("\nSettings, which override those of --settings (aliases work too; repeat a flag to "
               "add to a list)");
    static const char *const placeholders[] = {
        [SAMPLER_SETTING_NUMBER] = "X",     [SAMPLER_SETTING_INTEGER] = "N",
        [SAMPLER_SETTING_FLAG] = "[false]", [SAMPLER_SETTING_CHOICE] = "NAME",
        [SAMPLER_SETTING_STRING] = "TEXT",  [SAMPLER_SETTING_ID_SET] = "LIST",
        [SAMPLER_SETTING_LIST] = "JSON",    [SAMPLER_SETTING_BIASES] = "JSON",
        [SAMPLER_SETTING_OBJECT] = "JSON"};
    const sampler_setting_info *info = NULL;
    for (size_t index = 0; (info = sampler_setting_at(index)) != NULL; index++) {
        print_flag(info->name, placeholders[info->type], info->help);
        if (info->type == SAMPLER_SETTING_CHOICE || info->type == SAMPLER_SETTING_STRING) {
            (void)printf(": %s", info->values);
        }
        (void)printf(*info->default_value != '\0' ? " (%s)\n" : "%s\n", info->default_value);
    }
}

void print_settings_table(void) {
    (void)puts("| setting | part of | default | meaning | aliases |\n|---|---|---|---|---|");
    const sampler_setting_info *info = NULL;
    for (size_t index = 0; (info = sampler_setting_at(index)) != NULL; index++) {
        const char *tick = *info->default_value != '\0' ? "`" : "";
        const bool is_choice = info->type == SAMPLER_SETTING_CHOICE;
        (void)printf("|`%s`|%s|%s%s%s|%s%s%s|", info->name, info->group, tick, info->default_value,
                     tick, info->help, is_choice ? ": " : "", is_choice ? info->values : "");
        for (const char *alias = info->aliases; *alias != '\0';) {
            const size_t length = strcspn(alias, " ");
            (void)printf("`%.*s`%s", (int)length, alias, alias[length] == ' ' ? ", " : "");
            alias += length + (alias[length] == ' ');
        }
        (void)puts("|");
    }
}
