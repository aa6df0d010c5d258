/* The kinds of model. Each is one table, and nothing outside its folder asks which kind it is. */
#ifndef BANP_MODELS_KIND_H
#define BANP_MODELS_KIND_H

#include "banp/model.h"
#include "models/network.h"

struct banp_run;

typedef struct banp_kind {
    const char *name;          /* its method is banp_method_NAME */
    const banp_method *method; /* inference, which an export ships */
    size_t code_bytes;         /* of that code on a Cortex-M4; the tests hold it to what a linker finds */
    bool trains_briefly;       /* a few hundred steps at its default sizes give a fair model */
    /* Whether it reads a setting, besides those that every kind does. Training refuses the others. */
    bool (*reads)(const banp_architecture *architecture, const char *setting);
    /* Refuses sizes that it cannot be built with. */
    banp_status (*check)(const banp_architecture *architecture, banp_error *error);
    /* Makes the settings' open choices, creates the model, fits its members and fills in the record. */
    banp_status (*train)(struct banp_run *run, banp_model **model, banp_error *error);
    /* Roughly the multiplications in which a member predicts one reading and adds it. */
    double (*reading_cost)(const banp_network *network);
    /* These may be NULL. One fills the tensors that format 1 lacked, so that the model answers as it did. The
     * other adds to its facts. */
    void (*upgrade)(banp_model *model);
    void (*describe)(const banp_model *model, banp_model_facts *facts);
} banp_kind;

extern const banp_kind banp_kind_full, banp_kind_np;

/* NULL for an aggregator that is left open, or unknown. */
const banp_kind *banp_kind_of(const banp_architecture *architecture);

/* Chooses the aggregator if it was left open, and refuses a setting that its kind would not read. */
banp_status banp_settings_settle(banp_settings *settings, banp_error *error);

/* Resets the settings that the kind does not read. */
void banp_settings_drop_unread(banp_settings *settings);

/* Refuses an architecture that is incomplete, contradictory or past the limits for these sizes. */
banp_status banp_architecture_check(const banp_architecture *architecture, int input_size, int output_size,
                                    banp_error *error);

/* The parameters that a file of any format has for an architecture that passes the check. */
size_t banp_architecture_size(const banp_architecture *architecture, int input_size, int output_size);

/* For a kind's own checks. */
banp_status banp_check_count(const char *name, int count, int least, int most, banp_error *error);
banp_status banp_check_widths(const char *name, const banp_widths *widths, int least, banp_error *error);

#endif
