/* All that Python may call. The build hands these declarations to cffi. */
#ifndef BANP_PYTHON_API_H
#define BANP_PYTHON_API_H

#include "arrow.h"
#include "banp/banp.h"
#include "io/summary.h"
#include "query/binding.h"
#include "query/warnings.h"
#include "table/event_roles.h"
#include "table/likelihood_roles.h"
#include "table/rows.h"

#endif
