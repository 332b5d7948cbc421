/* The header that a plugin includes: its entry point, and how it registers ops and kernels.
 *
 *     static tn_status load(tn_registrar *registrar)
 *     {
 *         TN_ADD_OP(registrar, .schema = "nn.twice(f32[...] x) -> f32[...]");
 *         return TN_ADD_KERNEL(registrar, .op = "nn.twice", .run = twice);
 *     }
 *
 *     TN_PLUGIN(.name = "twice", .load = load)
 *
 * A struct that starts with `size` may grow at its end; set `size` to its sizeof, as the macros
 * do. A zero field is absent. The host copies each definition and its strings. Callbacks may run
 * on any thread, several at once, and with no lock of the runtime held. A plugin links nothing of
 * Tenon's, and its code stays mapped until the process ends. */
#ifndef TENON_PLUGIN_H
#define TENON_PLUGIN_H

#include <tenon/call.h>
#include <tenon/dtype.h>
#include <tenon/sized.h>

typedef struct tn_registrar tn_registrar;
typedef struct tn_plugin tn_plugin; /**< A loaded plugin; lives as long as its runtime. */
typedef struct tn_sample tn_sample; /* <tenon/sample.h> */
typedef struct tn_interface_def tn_interface_def; /* <tenon/interface.h> */
typedef struct tn_extern_def tn_extern_def;       /* <tenon/extern.h> */

typedef tn_status (*tn_call_fn)(tn_call *call);
typedef tn_status (*tn_register_fn)(tn_registrar *registrar);

/** A dialect needs registering only to document it: any plugin may add ops to any dialect. */
typedef struct tn_dialect_def {
    uint32_t size;
    const char *name;
    const char *doc;
} tn_dialect_def;

typedef struct tn_op_def {
    uint32_t size;
    uint32_t flags; /**< The TN_OP_* flags that the runtime does not derive. */
    const char *schema;
    const char *doc;
    /** Infermeta: a pure function that runs after the patterns have been checked. It makes further
     * checks, and declares with tn_set_result each result that they leave open. */
    tn_call_fn infer;
    /** The name of the gradient op. Each of its parameters is named after one of this op's
     * parameters or results, which is saved for it, or is `grad_<result>`. Each of its results is
     * `grad_<operand>`; the caller sums that over the dimensions that were broadcast. The
     * gradient of a complex number is that of its real part plus i times that of the other. */
    const char *grad;
    /** Turns the inputs that `tenon check` proposes into ones that the op accepts. */
    tn_status (*sample)(tn_sample *sample);
    /** For an op that only re-indexes its first operand, in place of kernels. It writes the
     * result's `strides`, and its start in elements, without touching data. On TN_UNSUPPORTED the
     * host asks again with a dense copy. */
    tn_status (*view)(tn_call *call, int64_t *strides, int64_t *offset);
    void *data; /**< For `infer`, `sample`, `view` and `retire`. */
    /** Since ABI 1.1. Runs once, when the op has been redefined and no program or plan uses it any
     * more, so that it may free what is large. A host that kept the op can still call it, so `data`
     * must stay valid. Threads: any, even while a call of the op runs on another. */
    void (*retire)(void *data);
} tn_op_def;

enum {
    /** Inputs and outputs keep the batch's own dimensions, broadcast to one shape, in place of
     * the one flat dimension; an input may have any strides there. */
    TN_KERNEL_STRIDED_BATCH = 1U << 0U,
    /** An input may have any strides in its other dimensions. */
    TN_KERNEL_STRIDED_ITEMS = 1U << 1U,
    TN_KERNEL_STRIDED = TN_KERNEL_STRIDED_BATCH | TN_KERNEL_STRIDED_ITEMS,
};

/** A call goes to the kernel of highest priority that fits; of equals, the latest registered. */
typedef struct tn_kernel_def {
    uint32_t size;
    uint32_t flags;
    const char *op; /**< This plugin's, or that of one it needs. */
    /** What `--kernel` selects. The default is the plugin's name; if the op has such a kernel for
     * this device and dtype already, then with "-2", "-3" and so on. */
    const char *name;
    const char *device; /**< The default is "cpu". */
    /** Matched against the op's first dtype variable, or else its first operand, or else its first
     * result. TN_NO_DTYPE matches any. */
    tn_dtype dtype;
    int32_t priority;
    tn_call_fn run;
    void *data;
    /** Returns TN_OK or TN_UNSUPPORTED. It sees what `run` would, with real shapes, but no data. */
    tn_call_fn supports;
    /** Runs once for each set of shapes, strides, attributes and thread count, without data. It may
     * set `call->prepared`, which one `run` at a time then gets, until `forget` frees it. */
    tn_call_fn prepare;
    void (*forget)(void *prepared);
    /** Sets `call->state`, such as a library's handle. A context keeps one state for each device,
     * stream and `open` function, until `close` frees it. */
    tn_call_fn open;
    void (*close)(void *state);
    const char *lowers_to; /**< Its op in lowered programs. The default is "kernel.call". */
    /** The schema that it was written for: the op's, or an earlier edition of that. It gets no call
     * that uses an attribute or a dtype which came later. The default is the present schema for
     * this plugin's op, and the first edition for another's. ABI 1.1. */
    const char *schema;
} tn_kernel_def;

/** A further plugin file that loads on first use, because it is slow to load or needs libraries
 * that may be absent. It loads when an op of `dialect` has no kernel on `device` that fits, so its
 * kernels should not outrank this plugin's own. */
typedef struct tn_module_def {
    uint32_t size;
    /** In a module that registers `device` itself, that device's type; `dialect` is then unused. */
    int32_t device_type;
    /** Relative to this plugin's folder. Kernels in NAME.so are not loaded if a plugin called NAME
     * is there already. */
    const char *file;
    const char *device;
    const char *dialect;
} tn_module_def;

/** The host's functions. They stay valid as long as the process does.
 *
 * Once an `add_` function has failed, the whole load fails with its message, whatever the callback
 * goes on to return; so checking each one is optional. */
typedef struct tn_host {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    tn_status (*fail)(tn_registrar *registrar, const char *format, va_list arguments);
    tn_status (*add_dialect)(tn_registrar *registrar, const tn_dialect_def *dialect);
    /** An op that an earlier callback of this plugin added is redefined, and needs new kernels. */
    tn_status (*add_op)(tn_registrar *registrar, const tn_op_def *op);
    tn_status (*add_kernel)(tn_registrar *registrar, const tn_kernel_def *kernel);
    tn_status (*add_extern)(tn_registrar *registrar, const tn_extern_def *kernel);
    tn_status (*add_module)(tn_registrar *registrar, const tn_module_def *module);
    /** A further table of functions, such as "tenon.ir"; NULL if this host lacks that version. */
    const void *(*table)(const char *name, uint32_t version);
    /** Registers more after loading, all or nothing: calls `callback` with `data`. */
    tn_status (*extend)(tn_plugin *plugin, tn_register_fn callback, void *data, tn_error *error);
    /** Writes a line to the host's log. */
    void (*log)(tn_plugin *plugin, int32_t level, const char *message);
    /** ABI 1.1. */
    tn_status (*add_interface)(tn_registrar *registrar, const tn_interface_def *interface);
} tn_host;

/** One option from the config file. A single value is a list of one. */
typedef struct tn_option {
    uint32_t size;
    int32_t count;
    const char *key;
    const char *const *values;
    const char *folder; /**< What a relative path among the values is relative to. */
    int32_t line;
} tn_option;

/** Valid until the callback returns. What the callback registers takes effect all together, or,
 * if it fails, not at all. */
struct tn_registrar {
    uint32_t size;
    int32_t isa; /**< TN_ISA_*: register the kernels built for it. */
    const tn_host *host;
    tn_plugin *plugin;
    tn_runtime *runtime;
    const char *path; /**< The plugin's file, as an absolute path. */
    /** `load` may set it, for `configure` and `unload`. In `extend`, it is the caller's. */
    void *data;
};

typedef struct tn_plugin_def {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor; /**< The oldest ABI that the plugin runs on. */
    const char *name;
    tn_register_fn load; /**< Called once for each runtime. If it fails, it frees what it made. */
    const char *version;
    const char *needs; /**< Names of the plugins to load first, separated by spaces. */
    /** Called after `load` each time that options are given. It refuses a key it does not know. */
    tn_status (*configure)(tn_registrar *registrar, const tn_option *const *options, int32_t count);
    void (*unload)(void *data); /**< Called when the runtime ends, if `load` succeeded. */
} tn_plugin_def;

/** The one symbol that a plugin exports. It returns a definition with static storage. */
TN_API const tn_plugin_def *tn_plugin_entry(const tn_host *host);

/** Define it before this header to run on hosts older than the header. */
#ifndef TN_NEEDS_ABI_MINOR
#define TN_NEEDS_ABI_MINOR TN_ABI_MINOR
#endif

/** Defines the entry point from fields of tn_plugin_def. */
#define TN_PLUGIN(...)                                                                             \
    const tn_plugin_def *tn_plugin_entry(const tn_host *tn_loader)                                 \
    {                                                                                              \
        static const tn_plugin_def tn_definition =                                                 \
            TN_FIELDS(tn_plugin_def, .abi_major = TN_ABI_MAJOR, .abi_minor = TN_NEEDS_ABI_MINOR,   \
                      __VA_ARGS__);                                                                \
        (void)tn_loader;                                                                           \
        return &tn_definition;                                                                     \
    }

/* Each registers one definition from its fields, and gives the status. */
#define TN_ADD_DIALECT(registrar, ...)                                                             \
    (registrar)->host->add_dialect(registrar, TN_SIZED(tn_dialect_def, __VA_ARGS__))
#define TN_ADD_OP(registrar, ...)                                                                  \
    (registrar)->host->add_op(registrar, TN_SIZED(tn_op_def, __VA_ARGS__))
#define TN_ADD_KERNEL(registrar, ...)                                                              \
    (registrar)->host->add_kernel(registrar, TN_SIZED(tn_kernel_def, __VA_ARGS__))
#define TN_ADD_MODULE(registrar, ...)                                                              \
    (registrar)->host->add_module(registrar, TN_SIZED(tn_module_def, __VA_ARGS__))

/** Fails the load with a reason, and returns the status for the callback to return. */
TN_PRINTF(2, 3)
static inline tn_status tn_refuse(tn_registrar *registrar, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (registrar->host->fail)(registrar, format, arguments);
    va_end(arguments);
    return TN_PLUGIN_ERROR;
}

#endif
