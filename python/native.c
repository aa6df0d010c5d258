/* The calls on a few points. cffi gives up the GIL in every call, and beside a busy thread it takes
 * milliseconds to get it back. */
#include <Python.h>

#include "banp/posterior.h"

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

/* The address in a capsule of the given name, which cffi cannot reach. */
static PyObject *open_capsule(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *capsule;
    const char *name;
    void *pointer =
        PyArg_ParseTuple(args, "Oy", &capsule, &name) ? PyCapsule_GetPointer(capsule, name) : NULL;
    return pointer ? PyLong_FromVoidPtr(pointer) : NULL;
}

static PyMethodDef methods[] = {
    {"add", (PyCFunction)(void (*)(void))add, METH_FASTCALL, NULL},
    {"predict", (PyCFunction)(void (*)(void))predict, METH_FASTCALL, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {"open_capsule", open_capsule, METH_VARARGS, NULL},
    {0},
};

/* The module that cffi wrote, with `ffi` and `lib`. */
PyObject *banp_python_declared(void);

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = banp_python_declared();
    if (module && PyModule_AddFunctions(module, methods) != 0)
        Py_CLEAR(module);
    return module;
}
