// Shrinks and names a trial. Different settings of one workload get different names.
#include "perf/compare/trial.h"

#include <stdio.h>
#include <string.h>

trial trial_quick(const trial *full) {
    trial quick = *full;
    quick.setting.count = full->quick_count;
    quick.steps = 1;
    for (size_t i = 0; i < TRIAL_MAX_TARGETS; i++) {
        quick.targets[i].count = full->targets[i].count * full->quick_count / full->setting.count;
    }
    return quick;
}

static void add_word(label *to, const char *word) {
    const size_t length = strlen(to->text);
    snprintf(to->text + length, sizeof to->text - length, "%s%s", length && *word ? " " : "", word);
}

static void add_number(label *to, size_t number, const char *suffix) {
    char word[32];
    snprintf(word, sizeof word, "%zu%s", number, suffix);
    add_word(to, word);
}

static void add_count(label *to, size_t count) {
    if (count % 1000000 == 0) {
        add_number(to, count / 1000000, "M");
    } else if (count % 1000 == 0) {
        add_number(to, count / 1000, "k");
    } else if (count > 1) {
        add_number(to, count, "");
    }
}

static const char *const variants[COMPARE_VARIANTS] = {
    [COMPARE_PLAIN] = "",
    [COMPARE_AT_ONCE] = "at once",
    [COMPARE_BY_COMMANDS] = "by commands",
    [COMPARE_SINGLY] = "singly",
    [COMPARE_BATCHED] = "batched",
    [COMPARE_BY_SET] = "by set",
    [COMPARE_IN_SYSTEM] = "in a system",
    [COMPARE_AFTER_TOGGLES] = "after toggles",
    [COMPARE_AMONG_DISABLED] = "among disabled",
    [COMPARE_BY_TURNS] = "by turns",
    [COMPARE_BY_ACCESSOR] = "by accessor",
    [COMPARE_PARALLEL] = "parallel",
    [COMPARE_SERIAL] = "serial",
    [COMPARE_BY_RUNS] = "by runs",
    [COMPARE_CHAINED] = "chained",
    [COMPARE_UNCHAINED] = "unchained",
    [COMPARE_INDEPENDENT] = "independent",
    [COMPARE_CONFLICTING] = "conflicting",
    [COMPARE_SKIPPED] = "skipped",
    [COMPARE_QUERIED] = "queried",
    [COMPARE_BY_MAIL] = "by mail",
    [COMPARE_BY_EVENTS] = "by events",
    [COMPARE_RESIDENT] = "resident",
    [COMPARE_IN_8_TILES] = "in 8 tiles",
    [COMPARE_IN_64_TILES] = "in 64 tiles",
    [COMPARE_UNIFORM] = "uniform",
    [COMPARE_CLUMPED] = "clumped",
    [COMPARE_REPARENTED] = "reparented",
    [COMPARE_FROM_PREFAB] = "from a prefab",
};

label trial_label(const char *workload, const compare_setting *setting, const trial *other) {
    label made = {""};
    if (!other || strcmp(workload, other->workload) != 0) add_word(&made, workload);
    if (!other || setting->count != other->setting.count) add_count(&made, setting->count);
    if (setting->shuffled && !other) add_word(&made, "shuffled");
    if (setting->columns && (!other || setting->columns != other->setting.columns)) {
        add_number(&made, setting->columns, " columns");
    }
    if (!other || setting->variant != other->setting.variant) {
        add_word(&made, variants[setting->variant]);
    }
    if (setting->workers == 0) {
        add_word(&made, "linear");
    } else if (!other || setting->workers != other->setting.workers) {
        add_number(&made, setting->workers, "w");
    }
    return made;
}
