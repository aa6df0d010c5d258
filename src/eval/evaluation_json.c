/* An evaluation as JSON. Jansson's setters take over their value and refuse NULL, so one flag can gather
 * every failure to allocate. */
#include "banp/evaluate.h"
#include "base/error.h"
#include "base/json.h"
#include "base/numbers.h"

#include <jansson.h>

static json_t *number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static int put_scores(json_t *object, const banp_scores *scores, bool binary, bool baselines) {
    int failed = json_object_set_new(object, "log_likelihood", number(scores->log_likelihood));
    failed |= json_object_set_new(object, "joint_log_likelihood", number(scores->joint_log_likelihood));
    failed |= json_object_set_new(object, "rmse", number(scores->rmse));
    failed |= json_object_set_new(object, "crps", number(scores->crps));
    failed |= json_object_set_new(object, "coverage_90", number(scores->coverage_90));
    if (binary) {
        failed |= json_object_set_new(object, "log_loss", number(scores->log_loss));
        failed |= json_object_set_new(object, "brier", number(scores->brier));
    }
    if (baselines) {
        failed |= json_object_set_new(object, "last_value_rmse", number(scores->last_value_rmse));
        failed |= json_object_set_new(object, "no_context_rmse", number(scores->no_context_rmse));
    }
    return failed;
}

/* The keys that tell the entries of a list apart; NULL where one does not apply. */
typedef struct list_keys {
    const char *list, *name, *size, *horizon;
    bool of_one_task;
} list_keys;

static int put_estimate(json_t *object, const banp_estimate *estimate, list_keys keys) {
    int failed = 0;
    if (keys.name)
        failed |= json_object_set_new(object, keys.name, json_string(estimate->name));
    if (keys.size)
        failed |= json_object_set_new(object, keys.size, json_integer((json_int_t)estimate->at));
    if (keys.horizon)
        failed |= json_object_set_new(object, keys.horizon, number(estimate->at));
    bool binary = !isnan(estimate->value.brier);
    failed |= put_scores(object, &estimate->value, binary, keys.horizon);
    if (keys.of_one_task)
        return failed;
    json_t *errors = json_object();
    failed |= put_scores(errors, &estimate->error, binary, keys.horizon);
    failed |= json_object_set_new(object, "standard_error", errors);
    return failed | json_object_set_new(object, "tasks", json_integer((json_int_t)estimate->task_count));
}

static int put_list(json_t *root, banp_estimates estimates, list_keys keys) {
    if (estimates.count == 0)
        return 0;
    json_t *list = json_array();
    int failed = 0;
    for (size_t i = 0; i < estimates.count; i++) {
        json_t *entry = json_object();
        failed |= put_estimate(entry, &estimates.items[i], keys);
        failed |= json_array_append_new(list, entry);
    }
    return failed | json_object_set_new(root, keys.list, list);
}

static int put_calibration(json_t *root, const double *coverage) {
    json_t *list = json_array();
    int failed = 0;
    for (int i = 0; i < BANP_CALIBRATION_LEVELS; i++)
        failed |= json_array_append_new(list, json_pack("{sf so}", "level",
                                                        (i + 1.0) / (BANP_CALIBRATION_LEVELS + 1), "coverage",
                                                        number(coverage[i])));
    return failed | json_object_set_new(root, "calibration", list);
}

static int put_reliability(json_t *root, const banp_evaluation *evaluation) {
    if (evaluation->reliability_count == 0)
        return 0;
    json_t *list = json_array();
    int failed = 0;
    for (size_t i = 0; i < evaluation->reliability_count; i++) {
        const banp_chance_bin *bin = &evaluation->reliability[i];
        failed |= json_array_append_new(list, json_pack("{ss sf sf sf so so}", "output", bin->output, "low",
                                                        bin->low, "high", bin->high, "share", bin->share,
                                                        "predicted", number(bin->predicted), "observed",
                                                        number(bin->observed)));
    }
    return failed | json_object_set_new(root, "reliability", list);
}

static int put_back_test(json_t *root, const banp_estimate *test) {
    if (test->task_count == 0)
        return 0;
    json_t *entry = json_pack("{sf}", "origin", test->at);
    int failed = put_estimate(entry, test, (list_keys){0});
    return failed | json_object_set_new(root, "back_test", entry);
}

static int put_facts(json_t *root, const banp_evaluation *evaluation) {
    int failed = json_object_update_new(
        root, json_pack("{sI sI si ss?}", "groups", (json_int_t)evaluation->group_count,
                        "tasks_seen_in_training", (json_int_t)evaluation->seen_count, "folds",
                        evaluation->folds, "forecast", evaluation->forecast));
    if (evaluation->censored_share > 0)
        failed |= json_object_set_new(root, "censored_share", number(evaluation->censored_share));
    if (!isnan(evaluation->ceiling))
        failed |= json_object_set_new(root, "exact_gp",
                                      json_pack("{so so}", "log_likelihood", number(evaluation->ceiling),
                                                "joint_log_likelihood", number(evaluation->joint_ceiling)));
    return failed;
}

banp_status banp_evaluation_json(const banp_evaluation *evaluation, char **json, banp_error *error) {
    json_t *root = json_object();
    int failed = put_estimate(root, &evaluation->overall, (list_keys){0});
    failed |= put_facts(root, evaluation);
    failed |= put_list(root, evaluation->by_context, (list_keys){"by_context_size", .size = "context_size"});
    failed |= put_list(root, evaluation->by_output, (list_keys){"by_output", .name = "output"});
    failed |=
        put_list(root, evaluation->by_horizon, (list_keys){"by_horizon", "output", .horizon = "horizon"});
    failed |= put_list(root, evaluation->by_task, (list_keys){"by_task", "task", .of_one_task = true});
    failed |= put_back_test(root, &evaluation->back_test);
    failed |= put_calibration(root, evaluation->calibration);
    failed |= put_reliability(root, evaluation);
    *json = failed ? NULL : banp_json_text(root, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    json_decref(root);
    return *json ? BANP_OK : BANP_FAIL_MEMORY(error);
}
