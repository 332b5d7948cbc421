#include "registry/devices.h"

#include "registry/runtime.h"
#include "support/error.h"
#include "support/scanner.h"

#include <stdio.h>

/* A type of device is offered by a registered device, or by a module that will register it. */
static int32_t offered_type(const tn_entry *entry)
{
    return entry->kind == TN_ENTRY_DEVICE ? ((const tn_device_entry *)entry)->def.type
                                          : ((const tn_module *)entry)->def.device_type;
}

static const tn_entry *find_offer(tn_runtime *runtime, tn_entry_kind kind, int32_t type)
{
    const tn_entry *entry = tn_registry_newest(&runtime->registry, kind);
    while (entry && (type == 0 || offered_type(entry) != type))
        entry = tn_entry_next_older(entry);
    return entry;
}

const tn_device_entry *tn_device_find(tn_runtime *runtime, int32_t type)
{
    return (const tn_device_entry *)find_offer(runtime, TN_ENTRY_DEVICE, type);
}

const char *tn_device_name(tn_runtime *runtime, int32_t type)
{
    if (type == TN_CPU)
        return "cpu";
    const tn_entry *entry = find_offer(runtime, TN_ENTRY_DEVICE, type);
    if (!entry)
        entry = find_offer(runtime, TN_ENTRY_MODULE, type);
    return entry ? entry->name : NULL;
}

static int32_t type_named(tn_runtime *runtime, tn_word name)
{
    if (tn_word_is(name, "cpu"))
        return TN_CPU;
    static const tn_entry_kind kinds[] = {TN_ENTRY_DEVICE, TN_ENTRY_MODULE};
    for (size_t i = 0; i < 2; i++) {
        const tn_entry *entry = tn_registry_newest(&runtime->registry, kinds[i]);
        for (; entry; entry = tn_entry_next_older(entry))
            if (offered_type(entry) != 0 && tn_word_is(name, entry->name))
                return offered_type(entry);
    }
    return 0;
}

tn_status tn_device_parse(tn_runtime *runtime, const char *text, tn_device *out_device,
                          tn_error *error)
{
    tn_scanner scanner = {text, text, NULL};
    tn_word name = tn_scan_word(&scanner);
    tn_arg index = tn_arg_int(0);
    if (name.length == 0 ||
        (tn_scan_accept(&scanner, ":") && tn_scan_number(&scanner, &index) != TN_OK) ||
        tn_scan_end(&scanner) != TN_OK || index.kind != TN_ARG_INT || index.i < 0 ||
        index.i > INT32_MAX)
        return tn_error_set(error, TN_INVALID, "'%.64s' is not a device, such as cpu or cuda:0",
                            text);
    *out_device = (tn_device){type_named(runtime, name), (int32_t)index.i};
    if (out_device->type == 0)
        return tn_error_set(error, TN_NOT_FOUND, "no loaded plugin offers the device '%.*s'",
                            name.length, name.text);
    if (out_device->type == TN_CPU && index.i != 0)
        return tn_error_set(error, TN_INVALID, "'%.64s' is not a device: there is one cpu", text);
    return TN_OK;
}

tn_device_text tn_device_format(tn_runtime *runtime, tn_device device)
{
    tn_device_text out = {"cpu"};
    const char *name = tn_device_name(runtime, device.type);
    if (!name)
        snprintf(out.text, sizeof out.text, "a device of type %d", device.type);
    else if (device.type != TN_CPU)
        snprintf(out.text, sizeof out.text, "%s:%d", name, device.index);
    return out;
}

tn_status tn_device_outcome(const tn_device_def *def, int32_t index, tn_status status,
                            const tn_error *cause, tn_error *error)
{
    if (status != TN_OK)
        tn_error_write(error, status, "%s:%d: %s", def->name, index,
                       cause->message[0] ? cause->message : "the device failed");
    return status;
}

tn_status tn_device_open(tn_runtime *runtime, tn_device device, const tn_device_def **out_def,
                         tn_error *error)
{
    const tn_device_entry *entry = tn_device_find(runtime, device.type);
    const tn_entry *module = entry ? NULL : find_offer(runtime, TN_ENTRY_MODULE, device.type);
    if (module) {
        TN_TRY(runtime->load(runtime, ((const tn_module *)module)->def.file, error));
        entry = tn_device_find(runtime, device.type);
    }
    if (!entry)
        return tn_device_absent(runtime, device, error);
    *out_def = &entry->def;
    tn_error cause;
    cause.message[0] = '\0';
    tn_status status = entry->def.open(entry->def.data, device.index, &cause);
    return tn_device_outcome(&entry->def, device.index, status, &cause, error);
}
