// The JVMTI agent: it copies generated code, inline stacks and line tables out to hotlens, and
// carries the JMH plugin's iteration markers. It never takes samples.
#ifndef HL_PROBES_JVM_AGENT_H
#define HL_PROBES_JVM_AGENT_H

#include "common/channel.h"

#include <jvmti.h>

// Room for a message, waiting for hotlens if the ring is full. NULL, and counted, if there is none.
void *hl_agent_reserve(size_t size_bytes, uint64_t time_ns);
// Sends a fixed part and then strings, of which any may be NULL.
void hl_agent_send(enum hl_message_type type, const void *fixed, size_t fixed_bytes,
                   const char *const *strings, size_t string_count);

void JNICALL hl_on_compiled_method(jvmtiEnv *jvmti, jmethodID method, jint size_bytes,
                                   const void *start, jint map_length,
                                   const jvmtiAddrLocationMap *map, const void *records);
void JNICALL hl_on_collection(jvmtiEnv *jvmti);
void JNICALL hl_on_method_freed(jvmtiEnv *jvmti, jmethodID method, const void *start);
void JNICALL hl_on_stub(jvmtiEnv *jvmti, const char *name, const void *start, jint size_bytes);

#endif
