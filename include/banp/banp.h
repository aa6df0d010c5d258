/* banp: few-shot probabilistic regression. This header brings in the whole API. */
#ifndef BANP_BANP_H
#define BANP_BANP_H

#include "banp/architecture.h"
#include "banp/common.h"
#include "banp/curve.h"
#include "banp/data.h"
#include "banp/evaluate.h"
#include "banp/events.h"
#include "banp/explain.h"
#include "banp/export.h"
#include "banp/family.h"
#include "banp/file.h"
#include "banp/generator.h"
#include "banp/model.h"
#include "banp/posterior.h"
#include "banp/predict.h"
#include "banp/preset.h"
#include "banp/query.h"
#include "banp/reproduce.h"
#include "banp/result.h"
#include "banp/sample.h"
#include "banp/schema.h"
#include "banp/settings.h"
#include "banp/slice.h"
#include "banp/stream.h"
#include "banp/suggest.h"
#include "banp/table.h"
#include "banp/train.h"
#include "banp/warnings.h"
#include "banp/watch.h"

#endif
