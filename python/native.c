/* What ctypes cannot do well: the calls whose latency counts, and callbacks that lose no exception. */
#include <Python.h>

#include "banp/evaluate.h"
#include "banp/posterior.h"
#include "banp/reproduce.h"

/* For fewer numbers, handing the GIL over and getting it back would take longer than the call. */
enum { NUMBERS_THAT_RELEASE_THE_GIL = 32 };

/* A posterior's address, and two C-contiguous arrays of doubles whose shapes the caller has checked. */
typedef struct operands {
    banp_posterior *posterior;
    Py_buffer x, other;
    PyThreadState *released;
} operands;

static bool begin_call(operands *call, PyObject *const *args, Py_ssize_t count, int other_flags) {
    if (count != 3) {
        PyErr_SetString(PyExc_TypeError, "expected a posterior's address and two arrays");
        return false;
    }
    call->posterior = PyLong_AsVoidPtr(args[0]);
    if (PyErr_Occurred() || PyObject_GetBuffer(args[1], &call->x, PyBUF_ND) != 0)
        return false;
    if (PyObject_GetBuffer(args[2], &call->other, other_flags) != 0) {
        PyBuffer_Release(&call->x);
        return false;
    }
    bool lengthy = call->x.len >= NUMBERS_THAT_RELEASE_THE_GIL * (Py_ssize_t)sizeof(double);
    call->released = lengthy && call->x.shape[0] > 1 ? PyEval_SaveThread() : NULL;
    return true;
}

/* None, or the status and the message of a failure. */
static PyObject *outcome(banp_status status, const banp_error *error) {
    return status == BANP_OK ? Py_NewRef(Py_None) : Py_BuildValue("iy", (int)status, error->message);
}

static PyObject *end_call(operands *call, banp_status status, const banp_error *error) {
    if (call->released)
        PyEval_RestoreThread(call->released);
    PyBuffer_Release(&call->x);
    PyBuffer_Release(&call->other);
    return outcome(status, error);
}

static PyObject *add(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    operands call;
    banp_error error;
    if (!begin_call(&call, args, count, PyBUF_SIMPLE))
        return NULL;
    size_t rows = (size_t)call.x.shape[0];
    return end_call(&call, banp_posterior_add(call.posterior, call.x.buf, call.other.buf, rows, &error),
                    &error);
}

/* The second array is [2, rows, outputs]: the means, then the standard deviations. */
static PyObject *predict(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    operands call;
    banp_error error;
    if (!begin_call(&call, args, count, PyBUF_WRITABLE))
        return NULL;
    double *moments = call.other.buf;
    banp_prediction answers = {.mean = moments, .std = moments + call.other.len / (2 * sizeof *moments)};
    size_t rows = (size_t)call.x.shape[0];
    return end_call(&call, banp_posterior_predict(call.posterior, call.x.buf, rows, &answers, &error),
                    &error);
}

static PyObject *copy(PyObject *Py_UNUSED(module), PyObject *args) {
    unsigned long long to, from;
    banp_error error;
    if (!PyArg_ParseTuple(args, "KK", &to, &from))
        return NULL;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return outcome(banp_posterior_copy((void *)(uintptr_t)to, (void *)(uintptr_t)from, &error), &error);
}

static void keep_exception(PyObject *relay) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    if (PyObject_SetAttrString(relay, "error", value) != 0)
        PyErr_Clear();
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
}

/* Calls relay.call with some integers. An exception, such as Ctrl-C's, goes to relay.error and stops the
 * library. */
static bool call_back(const void *user, const char *format, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    PyObject *relay = (PyObject *)user;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = PyObject_CallMethod(relay, "call", format, a, b, c, d);
    bool going_on = result != NULL;
    if (!going_on)
        keep_exception(relay);
    Py_XDECREF(result);
    PyGILState_Release(state);
    return going_on;
}

static bool relay_training(void *user, const banp_progress *progress) {
    return call_back(user, "K", (uintptr_t)progress, 0, 0, 0);
}

static bool relay_scoring(void *user, size_t done, size_t tasks) {
    return call_back(user, "KK", done, tasks, 0, 0);
}

static bool relay_run(void *user, const banp_run_progress *progress) {
    return call_back(user, "K", (uintptr_t)progress, 0, 0, 0);
}

static bool relay_draw(const void *user, uint64_t seed, int points, double *x, double *y) {
    return call_back(user, "KKKK", seed, (uint64_t)points, (uintptr_t)x, (uintptr_t)y);
}

/* Each relay passes through the field that it is for, so the compiler checks its type. */
static int add_relays(PyObject *module) {
    return PyModule_AddIntConstant(module, "RELAY_TRAINING",
                                   (long)(banp_train_options){.progress = relay_training}.progress) ||
           PyModule_AddIntConstant(module, "RELAY_SCORING",
                                   (long)(banp_evaluate_options){.progress = relay_scoring}.progress) ||
           PyModule_AddIntConstant(module, "RELAY_RUN",
                                   (long)(banp_reproduce_options){.progress = relay_run}.progress) ||
           PyModule_AddIntConstant(module, "RELAY_DRAW", (long)(banp_generator){.draw = relay_draw}.draw);
}

static PyMethodDef methods[] = {
    {"add", (PyCFunction)(void (*)(void))add, METH_FASTCALL, NULL},
    {"predict", (PyCFunction)(void (*)(void))predict, METH_FASTCALL, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "banp._native", .m_methods = methods};

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && add_relays(module) != 0)
        Py_CLEAR(module);
    return module;
}
