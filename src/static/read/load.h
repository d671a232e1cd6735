/* load.h - from bytes to a verified module, or to LLVM's message. */
#ifndef SD3_STATIC_LOAD_H
#define SD3_STATIC_LOAD_H

#include <sd3/ir.h>

#include <llvm-c/Core.h>

/* Fills in the message, and returns `status`. */
__attribute__((format(printf, 3, 4))) sd3_status sd3i_ir_fail(sd3_ir_error *error,
                                                              sd3_status status, const char *format,
                                                              ...);

/* The module belongs to `context`, even after a failure. */
sd3_status sd3i_load_module(LLVMContextRef context, const char *bytes, size_t size,
                            const char *name, bool is_trusted, LLVMModuleRef *module,
                            sd3_ir_error *error);

#endif
