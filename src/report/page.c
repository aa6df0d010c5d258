#include "report/page.h"

#include "base/error.h"
#include "models/fingerprint.h"
#include "table/notation.h"

#include <stdlib.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<style>\n"
    "body{font:16px/1.5 system-ui,Helvetica,Arial,sans-serif;color:#1f2937;max-width:960px;margin:2em "
    "auto;padding:0 1em;overflow-wrap:anywhere}\n"
    "h2{margin-top:1.8em;border-bottom:1px solid #e5e7eb}svg{max-width:100%;height:auto}\n"
    "table{border-collapse:collapse;display:block;overflow-x:auto;margin:1em 0;overflow-wrap:normal}\n"
    "th,td{padding:.25em .8em;border-bottom:1px solid "
    "#eceef1;text-align:left;font-variant-numeric:tabular-nums}\n"
    "pre{white-space:pre-wrap;background:#f6f8fa;padding:.8em;font-size:14px}.note{color:#6b7280;font-size:"
    "14px}\n"
    ".caution{background:#fff8e5;border-left:4px solid #c99700;padding:.6em 1em}\n</style>\n";

/* Three digits, but none is dropped before the point. */
static void put_number(banp_text *out, double value) {
    char text[BANP_TEXT_SIZE] = "–";
    if (isfinite(value))
        banp_number_format(fabs(value) >= 100 && fabs(value) < 1e9 ? round(value) : value + 0.0,
                           fabs(value) >= 100 && fabs(value) < 1e9 ? 9 : 3, text);
    banp_text_printf(out, "%s", text);
}

void banp_page_put(const banp_page *page, const char *markup, const char *const *words,
                   const double *numbers) {
    for (; *markup; markup += *markup != '\0') {
        int plain = (int)strcspn(markup, "@#");
        banp_text_printf(page->out, "%.*s", plain, markup);
        markup += plain;
        if (*markup == '@' && words)
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the markup has a sign for each word
            banp_text_escape(page->out, *words++, SIZE_MAX);
        else if (*markup == '#' && numbers)
            put_number(page->out, *numbers++);
    }
}

static void put_title(const banp_page *page) {
    int shown = BANP_MIN(page->schema->output_count, 3);
    if (page->options.title)
        banp_page_put(page, "@", BANP_WORDS(page->options.title), NULL);
    for (int j = 0; !page->options.title && j < shown; j++)
        banp_page_put(page, j ? ", @" : "A model of @", BANP_WORDS(page->schema->outputs[j].name), NULL);
    banp_text_printf(page->out, "%s",
                     !page->options.title && shown < page->schema->output_count ? " and more" : "");
}

static bool saw_any(const banp_page *page) {
    for (size_t t = 0; t < banp_data_count(page->data).task_count; t++)
        if (banp_model_saw_task(page->model, banp_data_task(page->data, t)))
            return true;
    return false;
}

/* The contexts are the usual sizes that half of the tasks have room for. */
static int choose_sizes(const banp_data *data, int *sizes) {
    static const int usual[] = {1, 2, 3, 5, 10, 20};
    size_t tasks = banp_data_count(data).task_count;
    int count = 0;
    for (size_t i = 0; i < BANP_COUNT(usual); i++) {
        size_t longer = 0;
        for (size_t t = 0; t < tasks; t++)
            longer += banp_data_task(data, t).count > (size_t)usual[i];
        sizes[count] = longer ? usual[i] : 0;
        count += i == 0 || 2 * longer >= tasks;
    }
    return count;
}

/* With fewer than three groups, a fold would train on one. */
static banp_status evaluate(banp_page *page, banp_error *error) {
    banp_data_counts counts = banp_data_count(page->data);
    banp_evaluate_options options = banp_evaluate_defaults();
    int sizes[8];
    options.context_size_count = choose_sizes(page->data, sizes);
    options.context_sizes = sizes;
    options.by_task = options.baselines = true;
    options.seed = page->options.seed;
    options.threads = page->options.threads;
    if (!page->options.folds && (counts.group_count < 3 || !saw_any(page)))
        return banp_evaluate(page->model, page->data, &options, &page->evaluation, error);
    banp_train_options training = {.settings = *banp_model_settings(page->model),
                                   .threads = options.threads,
                                   .progress = page->options.progress,
                                   .user = page->options.user};
    int folds = page->options.folds ? page->options.folds
                                    : (int)BANP_MIN(counts.group_count, counts.task_count > 200 ? 3 : 5);
    return banp_cross_validate(page->data, folds, &training, &options, &page->evaluation, error);
}

static banp_status write_page(banp_page *page, banp_error *error) {
    BANP_TRY(banp_effects_find(page->model, page->data, page->options.threads, NULL, &page->effects, error));
    BANP_TRY(evaluate(page, error));
    banp_text_printf(page->out, "%s<title>", head);
    put_title(page);
    banp_text_printf(page->out, "</title>\n</head>\n<body>\n<h1>");
    put_title(page);
    banp_text_printf(page->out, "</h1>\n");
    banp_page_verdict(page);
    banp_page_columns(page);
    banp_page_scores(page);
    banp_page_effects(page);
    BANP_TRY(banp_page_tasks(page, error));
    BANP_TRY(banp_page_outliers(page, error));
    banp_text_printf(page->out,
                     "<p class=\"note\">Written by banp " BANP_VERSION
                     " for the model %016llx.</p>\n</body>\n</html>\n",
                     (unsigned long long)banp_model_get_facts(page->model).identity);
    return BANP_OK;
}

banp_status banp_report(const banp_model *model, const banp_data *data, const banp_report_options *options,
                        char **html, banp_error *error) {
    banp_text text = {0};
    banp_page page = {
        &text, model, banp_model_schema(model), data, options ? *options : (banp_report_options){0},
        NULL,  NULL};
    banp_status status = write_page(&page, error);
    banp_evaluation_free(page.evaluation);
    free(page.effects);
    return banp_text_finish(&text, status, html, error);
}
