#include "eval/results.h"

#include "base/error.h"
#include "base/numbers.h"
#include "table/csv.h"
#include "table/notation.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADER                                                                                               \
    "cell,recipe,seed,steps,tasks,log_likelihood,joint_log_likelihood,gp_log_likelihood,"                    \
    "gp_joint_log_likelihood"

enum { FIELDS = 9, LINE_SIZE = 512 };

static bool parse_count(const char *text, int *count) {
    double value;
    if (!banp_number_parse(text, &value) || value < 0 || value > INT_MAX || value != floor(value))
        return false;
    *count = (int)value;
    return true;
}

static bool parse_score(const char *text, double *score) {
    *score = NAN;
    return !*text || banp_number_parse(text, score);
}

static bool parse_entry(const char *line, banp_run_scores *entry) {
    banp_cell cells[FIELDS];
    char unquoted[LINE_SIZE], fields[FIELDS][LINE_SIZE];
    banp_csv_record record = {.cells = cells, .room = FIELDS, .unquoted = unquoted};
    if (banp_csv_split(line, ',', &record) != BANP_CSV_TEXT_END || record.count != FIELDS)
        return false;
    for (int i = 0; i < FIELDS; i++)
        (void)snprintf(fields[i], LINE_SIZE, "%.*s", (int)cells[i].length, cells[i].text);
    entry->recipe =
        strcmp(fields[1], banp_recipe_name(BANP_RECIPE_PAPER)) ? BANP_RECIPE_BANP : BANP_RECIPE_PAPER;
    return banp_paper_cell_find(fields[0], &entry->cell, NULL) == BANP_OK &&
           strcmp(fields[1], banp_recipe_name(entry->recipe)) == 0 && parse_count(fields[2], &entry->seed) &&
           parse_count(fields[3], &entry->steps) && parse_count(fields[4], &entry->tasks) &&
           parse_score(fields[5], &entry->marginal) && parse_score(fields[6], &entry->joint) &&
           parse_score(fields[7], &entry->ceiling) && parse_score(fields[8], &entry->joint_ceiling);
}

bool banp_results_holds(const banp_results_file *finished, const banp_run_scores *run) {
    for (size_t i = 0; i < finished->count; i++) {
        const banp_run_scores *entry = &finished->entries[i];
        if (entry->cell == run->cell && entry->recipe == run->recipe && entry->seed == run->seed &&
            entry->steps == run->steps && entry->tasks == run->tasks)
            return true;
    }
    return false;
}

static banp_status read_entries(FILE *file, const char *path, banp_results_file *finished,
                                banp_error *error) {
    char line[LINE_SIZE + BANP_CSV_PADDING] = "";
    for (size_t number = 1; fgets(line, LINE_SIZE, file); number++) {
        line[strcspn(line, "\r\n")] = '\0';
        if (strcmp(line, HEADER) == 0)
            continue;
        banp_run_scores entry;
        if (!parse_entry(line, &entry))
            return BANP_FAIL(error, BANP_BAD_DATA, "%s, line %zu: expected a finished run: %s", path, number,
                             HEADER);
        if (banp_results_holds(finished, &entry))
            continue;
        banp_run_scores *grown = realloc(finished->entries, (finished->count + 1) * sizeof entry);
        if (!grown)
            return BANP_FAIL_MEMORY(error);
        finished->entries = grown;
        finished->entries[finished->count++] = entry;
    }
    return ferror(file) ? BANP_FAIL(error, BANP_IO_ERROR, "cannot read %s: %s", path, strerror(errno))
                        : BANP_OK;
}

banp_status banp_results_read(const char *path, banp_results_file *finished, banp_error *error) {
    *finished = (banp_results_file){0};
    FILE *file = fopen(path, "r");
    if (!file)
        return errno == ENOENT ? BANP_OK
                               : BANP_FAIL(error, BANP_IO_ERROR, "cannot read %s: %s", path, strerror(errno));
    banp_status status = read_entries(file, path, finished, error);
    fclose(file);
    return status;
}

static void write_entry(FILE *file, const banp_run_scores *entry) {
    fprintf(file, "%s,%s,%d,%d,%d", entry->cell->name, banp_recipe_name(entry->recipe), entry->seed,
            entry->steps, entry->tasks);
    const double scores[] = {entry->marginal, entry->joint, entry->ceiling, entry->joint_ceiling};
    for (size_t i = 0; i < BANP_COUNT(scores); i++) {
        char text[BANP_TEXT_SIZE] = "";
        if (isfinite(scores[i]))
            banp_number_format(scores[i], 6, text);
        fprintf(file, ",%s", text);
    }
    fputc('\n', file);
}

banp_status banp_results_append(const char *path, const banp_run_scores *entry, banp_error *error) {
    FILE *file = fopen(path, "a");
    if (file && ftell(file) == 0)
        fputs(HEADER "\n", file);
    if (file && entry)
        write_entry(file, entry);
    if (!file || fclose(file) != 0)
        return BANP_FAIL(error, BANP_IO_ERROR, "cannot write %s: %s", path, strerror(errno));
    return BANP_OK;
}
