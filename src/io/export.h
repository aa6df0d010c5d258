/* An export is a set of templates, in which each @key@ stands for some text about the model. */
#ifndef BANP_IO_EXPORT_H
#define BANP_IO_EXPORT_H

#include "banp/export.h"
#include "models/record.h"
#include "table/dictionary.h"

#include <stdio.h>

typedef struct banp_template {
    const char *path; /* follows the folder, so it begins with a slash */
    const char *text;
} banp_template;

/* Made by cmake/embed.cmake from src/io/export/ and the inference sources. It ends with NULLs. */
extern const banp_template banp_export_templates[];

typedef struct banp_exporter {
    const char *name;
    const banp_model *source;
    banp_model model; /* as it will be on the device: unpadded, and perhaps with fewer members; no weights */
    banp_footprint footprint;
    banp_dictionary identifiers; /* those made from the data's names so far */
    bool out_of_memory;
    FILE *out; /* in memory */
} banp_exporter;

/* Whether inference reads the attachment. */
bool banp_export_keeps(const banp_attachment *attachment);

/* C literals. A string is safe inside a comment too, and a number reads back exactly in any locale. */
void banp_export_string(FILE *out, const char *text);
void banp_export_number(FILE *out, double value);

/* The name in capitals, as macros and enumerators begin. */
void banp_export_prefix(banp_exporter *exporter);

/* For the header: enumerations of the inputs, the outputs and the categories. */
void banp_export_columns(banp_exporter *exporter);

/* The definition of `model`, and of all that it points to. */
void banp_export_constants(banp_exporter *exporter);

/* For the example: the initialisers of a point's x and y, in the middle of the training range. */
void banp_export_sample_x(banp_exporter *exporter);
void banp_export_sample_y(banp_exporter *exporter);

#endif
